// The definitions of all of Updates.
#pragma once

#include "vectors/ivf/add.hpp"
#include "vectors/ivf/kmeans.hpp"
#include "vectors/ivf/lookup.hpp"
#include "vectors/ivf/originals.hpp"
#include "vectors/ivf/train.hpp"
#include "vectors/ivf/transfer.hpp"
