// The kernels of the tree that a CPU has for each instruction set. See kernels.hpp.
#pragma once

#include "runtime/simd/host.hpp"
#include "tree/kernels.hpp"

namespace plesio::detail {

/// Exactly one of the last two is given.
template <class Scalar>
struct MatchArguments {
  const MatchSearch<Scalar>& matches;
  const SearchParameters<Scalar>* collected;
  const Callback<Scalar>* callback;
};

void search_tree_by_simd(const SimdHost& host, InEitherPrecision<KernelArguments> arguments);
void search_wide_tree_by_simd(const SimdHost& host, InEitherPrecision<KernelArguments> arguments);
void search_images_by_simd(const SimdHost& host, InEitherPrecision<ImageArguments> arguments);
void visit_matches_by_simd(const SimdHost& host, InEitherPrecision<MatchArguments> arguments);

}  // namespace plesio::detail
