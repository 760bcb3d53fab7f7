#pragma once

#include <filesystem>

#include "learners/control.hpp"
#include "support/stopwatch.hpp"

namespace ssvm {

/// One fit's state, in a file beside its trial's. Nothing that goes wrong with it harms the fit: it is only told on
/// standard error.
class CheckpointFile final : public Checkpoints {
 public:
  /// `identity` names all that decides the fit, the build included.
  CheckpointFile(const std::filesystem::path& trial_file, std::size_t fit, const std::string& identity);

  bool restore(const State& state) override;
  /// Writes only when the time since the last has paid for it.
  void offer(const State& state) override;
  void save(const State& state) override;

  static void remove(const std::filesystem::path& trial_file, std::size_t fit);

 private:
  void write(const State& state) const;

  std::string path_;
  std::uint64_t identity_;
  Stopwatch since_written_;
  double wait_seconds_;
};

}  // namespace ssvm
