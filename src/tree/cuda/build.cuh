// The native overloads for tree/build.hpp. Every file that builds a tree must see the same ones.
#pragma once

#include "tree/cuda/fit_boxes.cuh"
#include "tree/cuda/tighten_leaves.cuh"
