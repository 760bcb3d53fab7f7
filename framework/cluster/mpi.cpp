#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>

#include "experiment/cluster.hpp"

namespace ssvm {
namespace {

constexpr int want_card = 1;
constexpr int all_done = 2;
constexpr std::int64_t no_card = -1;

/// MPI's blocking calls spin, which would take a core from the trials.
void wait_for(MPI_Request request) {
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

class MpiCluster final : public Cluster {
 public:
  MpiCluster() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours_);
    MPI_Comm_free(&machine);
  }

  /// A rank that ends by an error leaves without finalising, so that the launcher stops the others.
  ~MpiCluster() override {
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }
  std::size_t neighbours() const override { return neighbours_; }

  void sum(std::span<double> values) override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  void deal(const Dealer& deck, const std::function<void(const Dealer&)>& work) override {
    if (rank_ == 0) {
      std::mutex mutex;
      const Dealer shared_deck = [&] {
        const std::scoped_lock lock(mutex);
        return deck();
      };
      std::jthread server([&](const std::stop_token& stop) { serve(shared_deck, stop); });
      work(shared_deck);
      server.join();
    } else {
      work(ask_for_card);
      MPI_Send(nullptr, 0, MPI_BYTE, 0, all_done, MPI_COMM_WORLD);
    }
    MPI_Request everyone = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &everyone);
    wait_for(everyone);
  }

 private:
  static std::optional<std::size_t> ask_for_card() {
    std::int64_t card = no_card;
    MPI_Request answer = MPI_REQUEST_NULL;
    MPI_Irecv(&card, 1, MPI_INT64_T, 0, want_card, MPI_COMM_WORLD, &answer);
    MPI_Send(nullptr, 0, MPI_BYTE, 0, want_card, MPI_COMM_WORLD);
    wait_for(answer);
    return card == no_card ? std::nullopt : std::optional<std::size_t>(card);
  }

  void serve(const Dealer& deck, const std::stop_token& stop) const {
    for (int working = size_ - 1; working > 0 && !stop.stop_requested();) {
      int arrived = 0;
      MPI_Status from{};
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &from);
      if (arrived == 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        continue;
      }
      MPI_Recv(nullptr, 0, MPI_BYTE, from.MPI_SOURCE, from.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (from.MPI_TAG == all_done) {
        --working;
        continue;
      }
      const std::optional<std::size_t> drawn = deck();
      const std::int64_t card = drawn ? static_cast<std::int64_t>(*drawn) : no_card;
      MPI_Send(&card, 1, MPI_INT64_T, from.MPI_SOURCE, want_card, MPI_COMM_WORLD);
    }
  }

  int rank_ = 0, size_ = 1, neighbours_ = 1;
};

}  // namespace
}  // namespace ssvm

extern "C" __attribute__((visibility("default"))) ssvm::Cluster* ssvm_join_cluster() { return new ssvm::MpiCluster; }
