from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Plesio(CMakePackage, CudaPackage):  # type: ignore[misc]
    """Exact neighbor search on Kokkos: kNN, ball query, neighbor lists and vector search."""

    # Plesio has no release archive yet, so Spack clones the checkout that holds this file.
    git = Path(__file__).joinpath("../../../../../..").resolve().as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("openmp", default=False, description="Use threads on the host")
    variant("mpi", default=False, description="Build Plesio::distributed")
    variant("kernels", default=False, description="Use Kokkos Kernels for dense products")
    variant("tool", default=True, description="Build the plesio program")
    variant("benchmarks", default=False, description="Build plesio_benchmarks")

    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("kokkos@4:5 +pic cxxstd=20")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("highway@1.0.3:")
    depends_on("zlib-api")
    depends_on("iconv")
    depends_on("mpi@3:", when="+mpi")
    depends_on("kokkos-kernels", when="+kernels")
    depends_on("kokkos-kernels +blas", when="+kernels ~cuda")
    depends_on("kokkos-kernels +cublas", when="+kernels +cuda")
    depends_on("cli11@2.1:", when="+tool")
    depends_on("benchmark@1.6:", when="+benchmarks")
    depends_on("googletest +gmock", type="test")

    # With two copies of a static Kokkos, the library's would never be initialized.
    depends_on("kokkos +shared", when="+shared")

    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("cuda@12:", when="+cuda")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU, such as cuda_arch=90")
    for arch in CudaPackage.cuda_arch_values:
        gpu = f"+cuda cuda_arch={arch}"
        if int(arch.rstrip("af")) < 75:
            conflicts(gpu, msg="Plesio needs compute capability 7.5 or later")
        else:
            depends_on(f"kokkos +wrapper {gpu}", when=gpu)
            depends_on(f"kokkos-kernels {gpu}", when=f"+kernels {gpu}")

    def cmake_args(self) -> "list[str]":  # Spack runs on Python 3.6.
        # The C++ compiler stays Spack's: Kokkos sends the files that need it through nvcc. The
        # native kernels take their architecture from Kokkos.
        arguments = [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("PLESIO_BUILD_TESTS", bool(self.run_tests)),
            self.define("PLESIO_USE_CCACHE", False),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("PLESIO_BUILD_PERF_TESTS", "benchmarks"),
            self.define_from_variant("PLESIO_BUILD_TOOL", "tool"),
            self.define_from_variant("PLESIO_ENABLE_KOKKOS_KERNELS", "kernels"),
            self.define_from_variant("PLESIO_ENABLE_MPI", "mpi"),
            self.define_from_variant("PLESIO_ENABLE_NATIVE", "cuda"),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CUDA_COMPILER", self.spec["cuda"].prefix.bin.nvcc))
        if self.spec.satisfies("+kernels"):
            arguments.append(self.define("KokkosKernels_ROOT", self.spec["kokkos-kernels"].prefix))
        return arguments
