// Search across MPI ranks. Link Plesio::distributed.
#pragma once

#include <plesio/distributed/clusters.hpp>
#include <plesio/distributed/communicator.hpp>
#include <plesio/distributed/halo.hpp>
#include <plesio/distributed/neighbors.hpp>
#include <plesio/distributed/point_index.hpp>
#include <plesio/distributed/shape_index.hpp>
#include <plesio/distributed/sharded_index.hpp>
#include <plesio/plesio.hpp>
