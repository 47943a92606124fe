// Which method serves which request.
#pragma once

#include <plesio/options.hpp>

namespace plesio::detail {

/// What a request may ask of a method, beyond the nearest points under L2 in open space.
enum Need : unsigned {
  many_dimensions = 1,  // More than a tree has.
  other_norm = 2,
  index_order = 4,  // The first points of a ball, or all of them.
  images = 8,
  periodic_box = 16,
  callbacks = 32,
  no_tree = 64,  // The index was built without one.
};

/// What of `needs` a method cannot do.
constexpr unsigned unmet_by(Method method, unsigned needs) {
  constexpr struct {
    Method method;
    unsigned meets;
  } table[] = {
      {Method::brute_force, many_dimensions | other_norm | index_order | images | no_tree},
      {Method::tree, other_norm | index_order | images | periodic_box | callbacks},
      {Method::gemm, many_dimensions | no_tree},
  };
  for (const auto& row : table) {
    if (row.method == method) return needs & ~row.meets;
  }
  return 0;
}

}  // namespace plesio::detail
