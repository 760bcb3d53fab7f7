#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

namespace ssvm {

/// The processes that an MPI launcher started together. It lives in a library of its own, which is
/// loaded only under a launcher, so that a plain run needs no MPI.
class Cluster {
 public:
  using Dealer = std::function<std::optional<std::size_t>()>;

  /// Null unless this process is one of several ranks.
  static std::unique_ptr<Cluster> join();

  virtual ~Cluster() = default;
  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;
  /// The ranks on this machine.
  virtual std::size_t neighbours() const = 0;

  /// Replaces the values with their sum over all ranks, which must all call it.
  virtual void sum(std::span<double> values) = 0;

  /// Runs `work` on every rank, with a dealer that draws from rank 0's `deck`, and returns when all are done.
  virtual void deal(const Dealer& deck, const std::function<void(const Dealer&)>& work) = 0;
};

}  // namespace ssvm
