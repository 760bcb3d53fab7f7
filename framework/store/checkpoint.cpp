// The file is a signature, a header, and then the state's bytes as they lie in memory.
#include "store/checkpoint.hpp"

#include <algorithm>
#include <fstream>
#include <system_error>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace ssvm {
namespace {

/// Training runs at least this long between two checkpoints, and so many times as long as one takes.
constexpr double least_wait_seconds = 1;
constexpr double work_per_checkpoint = 80;
/// The first guess at that. A checkpoint is only copied to the system's cache, and does not wait for the disk.
constexpr double bytes_per_second = 2e9;

constexpr std::string_view signature = "ssvm checkpoint\n";
const FileKind checkpoint_kind{"checkpoint", [](const auto& file) { return starts_with(file, signature); }};

struct Header {
  std::uint64_t identity = 0;
  std::uint64_t checksum = 0;
};

/// Of bytes that come in pieces of any size.
class Checksum {
 public:
  Checksum() { XXH3_64bits_reset(state_.get()); }
  void add(const void* bytes, std::size_t count) { XXH3_64bits_update(state_.get(), bytes, count); }
  std::uint64_t value() const { return XXH3_64bits_digest(state_.get()); }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), XXH3_freeState};
};

std::uint64_t checksum_of_rest(std::istream& file) {
  Checksum checksum;
  std::vector<char> block(std::size_t{1} << 20U);
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) checksum.add(block.data(), file.gcount());
  return checksum.value();
}

std::string path_of(const std::filesystem::path& trial_file, std::size_t fit) {
  return fmt::format("{}.checkpoint-{}", trial_file.string(), fit);
}

std::string draft_of(const std::string& path) { return path + ".part"; }

void remove_if_own(const std::string& path) {
  if (is_replaceable(path, checkpoint_kind)) std::remove(path.c_str());
}

}  // namespace

CheckpointFile::CheckpointFile(const std::filesystem::path& trial_file, std::size_t fit, const std::string& identity)
    : path_(path_of(trial_file, fit)), identity_(hash(identity, fit)), wait_seconds_(least_wait_seconds) {}

bool CheckpointFile::restore(const State& state) {
  if (!starts_with(path_, signature)) return false;
  std::ifstream file(path_, std::ios::binary);
  file.seekg(signature.size());
  Header header;
  const bool is_whole =
      file.read(reinterpret_cast<char*>(&header), sizeof header) && checksum_of_rest(file) == header.checksum;
  if (!is_whole || header.identity != identity_) {
    fmt::print(stderr, "{}: the checkpoint is {}, so training starts afresh\n", path_,
               is_whole ? "of other settings, data or builds" : "damaged");
    return false;
  }
  file.clear();
  file.exceptions(std::ios::failbit);
  file.seekg(signature.size() + sizeof header);
  Archive archive([&](void* bytes, std::size_t count) {
    file.read(static_cast<char*>(bytes), static_cast<std::streamsize>(count));
  });
  state(archive);
  fmt::print(stderr, "{}: going on from this checkpoint\n", path_);
  since_written_ = {};
  return true;
}

void CheckpointFile::offer(const State& state) {
  if (since_written_.seconds() < wait_seconds_) return;
  double size = 0;
  Archive counter([&](void* /*bytes*/, std::size_t count) { size += static_cast<double>(count); });
  state(counter);
  if (const double wait = work_per_checkpoint * size / bytes_per_second; since_written_.seconds() < wait) {
    wait_seconds_ = wait;
    return;
  }
  save(state);
}

void CheckpointFile::save(const State& state) {
  const Stopwatch cost;
  try {
    write(state);
    wait_seconds_ = std::max(least_wait_seconds, work_per_checkpoint * cost.seconds());
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "cannot write {}: {}; training goes on with no checkpoints\n", path_, error.what());
    remove_if_own(draft_of(path_));
    wait_seconds_ = HUGE_VAL;
  }
  since_written_ = {};
}

// There is no fsync, which could take seconds. What a power cut spoils, the checksum shows.
void CheckpointFile::write(const State& state) const {
  for (const std::string& path : {path_, draft_of(path_)}) require_replaceable(path, checkpoint_kind);
  std::ofstream file(draft_of(path_), std::ios::binary);
  file << signature;
  file.seekp(sizeof(Header), std::ios::cur);
  Checksum checksum;
  Archive archive([&](void* bytes, std::size_t count) {
    file.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(count));
    checksum.add(bytes, count);
  });
  state(archive);
  const Header header{identity_, checksum.value()};
  file.seekp(signature.size()).write(reinterpret_cast<const char*>(&header), sizeof header);
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category());
  std::filesystem::rename(draft_of(path_), path_);
}

void CheckpointFile::remove(const std::filesystem::path& trial_file, std::size_t fit) {
  const std::string path = path_of(trial_file, fit);
  remove_if_own(path);
  remove_if_own(draft_of(path));
}

}  // namespace ssvm
