#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

namespace ssvm {

/// The right to run one trial: a marker file under a lock, which the system frees if the process dies.
/// A marker that is there but not locked is the trace of such a death.
class Claim {
 public:
  /// Empty if another process holds it.
  static std::optional<Claim> try_to_take(const std::filesystem::path& marker);
  static Claim wait_for(const std::filesystem::path& marker);

  Claim(Claim&&) = default;
  Claim& operator=(Claim&&) = delete;
  ~Claim();

  /// Whether a process died while running the trial.
  bool was_abandoned() const { return was_abandoned_; }
  /// From here on, a death leaves its trace.
  void mark_running() const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  Claim(std::filesystem::path marker, File file, bool was_abandoned)
      : marker_(std::move(marker)), file_(std::move(file)), was_abandoned_(was_abandoned) {}

  std::filesystem::path marker_;
  File file_;
  bool was_abandoned_;
};

/// Whether another program, such as h5py, has the file open under HDF5's lock.
bool is_held_open(const std::filesystem::path& file);

}  // namespace ssvm
