#include "api/shapes/stored.hpp"

#include "api/shapes/api.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::shapes {

template <class Scalar>
const StoredShapes<Scalar>& require_built(const char* call, const StoredShapes<Scalar>* stored) {
  if (stored == nullptr) fail(call, "the index holds no shapes yet; call rebuild first");
  return *stored;
}

template <class Scalar>
IndexFacts facts_of(const StoredShapes<Scalar>* stored) {
  if (stored == nullptr) return {};
  return {stored->tree.size, stored->tree.dimensions, stored->bytes, stored->given_cell};
}

template const StoredShapes<float>& require_built(const char*, const StoredShapes<float>*);
template const StoredShapes<double>& require_built(const char*, const StoredShapes<double>*);
template IndexFacts facts_of(const StoredShapes<float>*);
template IndexFacts facts_of(const StoredShapes<double>*);

}  // namespace plesio::detail::shapes
