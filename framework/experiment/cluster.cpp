#include "experiment/cluster.hpp"

#include <boost/dll/shared_library.hpp>

#include "host/registry.hpp"
#include "support/error.hpp"

namespace ssvm {

std::unique_ptr<Cluster> Cluster::join() {
  // Open MPI's mpirun sets the first; srun --mpi=pmix sets only the second.
  const char* const ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (ranks != nullptr ? std::string_view(ranks) == "1" : std::getenv("PMIX_RANK") == nullptr) return nullptr;
  const std::filesystem::path file = installed("lib/ssvm/mpi.so");
  try {
    // Open MPI loads parts of its own, which must find its symbols. It cannot be unloaded.
    static const auto& library =
        *new boost::dll::shared_library(file, boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_global);
    std::unique_ptr<Cluster> cluster(library.get<Cluster*()>("ssvm_join_cluster")());
    return cluster->size() > 1 ? std::move(cluster) : nullptr;
  } catch (const std::system_error& error) {
    refuse(
        "this is one of several MPI ranks, but {} cannot be loaded; install ssvm-mpi, or build with libopenmpi-dev "
        "({})",
        file.string(), error.what());
  }
}

}  // namespace ssvm
