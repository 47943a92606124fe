// Everything that Plesio offers.
#pragma once

#include <plesio/capabilities.hpp>
#include <plesio/cell.hpp>
#include <plesio/clusters.hpp>
#include <plesio/edges.hpp>
#include <plesio/error.hpp>
#include <plesio/flat_index.hpp>
#include <plesio/gemv.hpp>
#include <plesio/half.hpp>
#include <plesio/index_files.hpp>
#include <plesio/ivf_flat_index.hpp>
#include <plesio/ivf_pq_index.hpp>
#include <plesio/kmeans.hpp>
#include <plesio/match.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/neighbors.hpp>
#include <plesio/options.hpp>
#include <plesio/pair_search.hpp>
#include <plesio/periodic_box.hpp>
#include <plesio/point_index.hpp>
#include <plesio/points.hpp>
#include <plesio/sampling.hpp>
#include <plesio/search.hpp>
#include <plesio/shape_index.hpp>
#include <plesio/workspace.hpp>
