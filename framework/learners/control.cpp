#include "learners/control.hpp"

#include "support/error.hpp"

namespace ssvm {

void Share::sum_after(std::span<double> values, const std::function<void()>& work) const {
  if (count == 1) return work();
  std::exception_ptr own_failure;
  bool is_whole = true;
  try {
    is_whole = completes(work);
  } catch (...) {
    own_failure = std::current_exception();
  }
  std::vector<double> message(values.begin(), values.end());
  message.push_back(is_whole ? 0 : 1);
  message.push_back(own_failure ? 1 : 0);
  sum(message);
  if (!is_leader()) return;
  if (own_failure) std::rethrow_exception(own_failure);
  if (message[values.size() + 1] > 0) fail("another rank failed; run the trial in one process to see its message");
  if (message[values.size()] > 0) throw Cancelled();
  std::copy_n(message.begin(), values.size(), values.begin());
}

}  // namespace ssvm
