#include "readers/stream.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

const std::string input_name = "standard input";

/// Waits for some bytes, and adds all that are there, up to a limit. False at the end.
bool read_available(std::string& text) {
  constexpr std::size_t most = 1 << 24;
  std::array<char, 1 << 16> block;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  for (std::size_t total = 0; total == 0 || (total < most && poll(&input, 1, 0) > 0);) {
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    if (count < 0) refuse("{}: {}", input_name, std::generic_category().message(errno));
    if (count == 0) return false;
    text.append(block.data(), count);
    total += count;
  }
  return true;
}

bool can_be_cut(std::string_view start, const Schema& schema) {
  const bool is_archive = start.starts_with('\x1f') || start.starts_with("BZh") || start.starts_with('\xfd');
  const bool has_attributes = schema.is_table() && (start.starts_with('@') || start.starts_with('%'));
  return !is_archive && !has_attributes && lower_case(schema.encoding) == "utf-8" && schema.example.empty();
}

/// The length of the front of `text` that is known to hold only whole examples.
std::size_t whole_examples_in(std::string_view text, const Cutter& cutter) {
  std::size_t whole = 0;
  std::size_t start = 0;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', start)) {
    std::string_view line = text.substr(start, end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    const Cut cut = cutter(line);
    if (cut != Cut::none) whole = cut == Cut::before ? start : end + 1;
    start = end + 1;
  }
  return whole;
}

}  // namespace

void read_stream(Schema& schema, const std::function<void(Dataset)>& take) {
  std::string text;
  bool is_open = read_available(text);
  const Format& format = format_of_later_file(text, input_name, schema);
  if (!is_open || format.cutter == nullptr || !can_be_cut(text, schema)) {
    TextFile file("-", schema.encoding, std::move(text));
    Dataset data = read_part(file, schema, Purpose::predicting);
    if (data.size() == 0) refuse_empty(input_name);
    return take(std::move(data));
  }
  std::string heading;
  std::size_t first_line = 1;
  bool has_examples = false;
  while (true) {
    const std::size_t whole = is_open ? whole_examples_in(text, format.cutter(schema)) : text.size();
    TextFile file(input_name, heading + text.substr(0, whole), first_line);
    const std::string part(file.preview());
    // Lines that hold no example, such as a header, wait for the next.
    if (Dataset data = read_part(file, schema, Purpose::predicting); data.size() > 0) {
      const auto heading_of = format_of_later_file(part, input_name, schema).heading;
      if (!has_examples && heading_of != nullptr) heading = heading_of(part, schema);
      has_examples = true;
      first_line = file.line() - std::ranges::count(heading, '\n');
      text.erase(0, whole);
      take(std::move(data));
    }
    if (!is_open) break;
    is_open = read_available(text);
  }
  if (!has_examples) refuse_empty(input_name);
}

}  // namespace ssvm
