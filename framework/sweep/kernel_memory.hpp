#pragma once

#include "sweep/plan.hpp"

namespace ssvm {

/// Keeps one trial's kernel values for the next, so that all the folds and values of C compute them once.
class KernelMemory {
 public:
  /// All that decides a trial's kernel values.
  struct Key {
    explicit Key(const Trial& trial);
    bool operator==(const Key&) const = default;

    const Task* task;
    Kernel kernel;
  };

  /// Null where each fit is better off with a cache of its own rows.
  std::shared_ptr<KernelCache> cache_for(const Trial& trial);

 private:
  std::optional<Key> key_;
  std::shared_ptr<KernelCache> cache_;
  KeptValues kept_values_;
};

}  // namespace ssvm
