// plesio._core: the library on plain arrays. The package around it checks types and allocates.
#include <nanobind/stl/array.h>

#include <plesio/capabilities.hpp>
#include <plesio/cell.hpp>
#include "python/call.hpp"
#include "python/interrupt.hpp"
#include "runtime/openmp_threads.hpp"

namespace plesio::python {
namespace {

void define_arrays(nb::module_& module) {
  nb::class_<Borrowed>(module, "Array")
      .def(nb::init<>())
      .def(nb::init<nb::ndarray<nb::ro>>())
      .def("rows", &Borrowed::rows);
  nb::class_<Place>(module, "Place").def(nb::init<int, std::uintptr_t, nb::callable>());
  nb::class_<Cell>(module, "Cell")
      .def(nb::init<>())
      .def(nb::init<std::array<Cell::Vector, 3>, std::array<bool, 3>>())
      .def_ro("vectors", &Cell::vectors)
      .def_ro("periodic", &Cell::periodic)
      .def_prop_ro("is_periodic", &Cell::is_periodic);
  nb::enum_<Method>(module, "Method")
      .value("automatic", Method::automatic)
      .value("brute_force", Method::brute_force)
      .value("tree", Method::tree)
      .value("gemm", Method::gemm);
}

void define_lifetime(nb::module_& module) {
  module.def(
      "close_gate", [] { gate()->close(); }, nb::call_guard<nb::gil_scoped_release>());
  module.def("release_threads", release_openmp_threads);
  module.def("open_gate", [] { gate()->open(); });
  module.def("restart_after_fork", [] {
    gate() = new Gate;  // The old one counts on waiting threads that are gone.
    note_fork();
  });

  // This runs when Python has destroyed all that it ever will, and so every index's Views.
  Py_AtExit(stop_kokkos);
  nb::set_leak_warnings(false);
}

}  // namespace
}  // namespace plesio::python

NB_MODULE(_core, module) {
  using namespace plesio::python;
  [[maybe_unused]] const nb::exception<plesio::Error> error(
      module, "Error",
      nb::make_tuple(nb::handle(PyExc_ValueError), nb::handle(PyExc_RuntimeError)));
  module.attr("version") = plesio::version();
#if defined(PLESIO_ENABLE_NATIVE)
  module.attr("has_cuda") = true;
#else
  module.attr("has_cuda") = false;
#endif
  module.attr("kokkos_has_gpu") = kokkos_has_gpu();
  prepare_interrupts();
  module.attr("most_threads") = most_threads;
  module.def("host_threads", host_threads);
  module.def("choose_threads", choose_threads);
  define_arrays(module);
  define_lifetime(module);
  define_points(module);
  define_shapes(module);
  define_clusters(module);
  define_pairs(module);
  define_edges(module);
  define_flat(module);
  define_ivf(module);
  define_ivf_flat(module);
}
