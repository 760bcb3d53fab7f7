#include "sweep/kernel_memory.hpp"

#include "model/fit.hpp"

namespace ssvm {

KernelMemory::Key::Key(const Trial& trial) : task(trial.task.get()), kernel(trial.options.space().whole_kernel()) {}

std::shared_ptr<KernelCache> KernelMemory::cache_for(const Trial& trial) {
  const Key key(trial);
  if (key == key_) return cache_;
  key_ = key;
  kept_values_ = KeptValues(key.kernel);
  cache_.reset();
  cache_ = shared_kernel_cache(trial);
  return cache_;
}

}  // namespace ssvm
