#include "sweep/kernel_memory.hpp"

#include "scoring/kernel_cache.hpp"

namespace ssvm {

KernelMemory::Key::Key(const Trial& trial) : task(trial.task.get()), kernel(trial.options.space().whole_kernel()) {}

std::shared_ptr<KernelCache> KernelMemory::cache_for(const Trial& trial) {
  const Key key(trial);
  if (key == key_) return cache_;
  key_ = key;
  cache_.reset();
  const Rows& rows = trial.task->train().inputs().input.rows;
  if (key.kernel.kind != Kernel::Kind::linear && are_worth_keeping(rows))
    cache_ = kernel_cache_for(rows, rows.count(), trial.options.space().cache_bytes);
  return cache_;
}

}  // namespace ssvm
