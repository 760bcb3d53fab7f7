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
/// A part ends after about so many lines or bytes. Wide rows need many bytes, to be scored in matrix products.
constexpr std::size_t lines_of_part = 1 << 14;
constexpr std::size_t bytes_of_part = 1 << 24;

/// Adds to a text, and returns false at the end.
using ReadMore = std::function<bool(std::string& text)>;

bool is_short_of_a_part(std::size_t lines, std::size_t bytes) { return lines < lines_of_part && bytes < bytes_of_part; }

/// Waits for some bytes, and adds all that are there, up to a limit. False at the end.
bool read_available(std::string& text) {
  std::array<char, 1 << 16> block;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  std::size_t lines = 0;
  std::size_t bytes = 0;
  do {
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    if (count < 0) refuse("{}: {}", input_name, std::generic_category().message(errno));
    if (count == 0) return false;
    text.append(block.data(), count);
    lines += std::count(block.begin(), block.begin() + count, '\n');
    bytes += count;
  } while (is_short_of_a_part(lines, bytes) && poll(&input, 1, 0) > 0);
  return true;
}

bool read_lines(TextFile& file, std::string& text) {
  const std::size_t first_line = file.line();
  const std::size_t first_byte = text.size();
  while (!file.preview().empty()) {
    if (!is_short_of_a_part(file.line() - first_line, text.size() - first_byte)) return true;
    text += file.next_lines();
  }
  return false;
}

bool can_be_cut(std::string_view start, const Format& format, const Schema& schema) {
  const bool has_attributes = schema.is_table() && (start.starts_with('@') || start.starts_with('%'));
  return format.cutter != nullptr && !has_attributes && schema.example.empty();
}

bool is_plain_text(std::string_view start, const Schema& schema) {
  const bool is_archive = start.starts_with('\x1f') || start.starts_with("BZh") || start.starts_with('\xfd');
  return !is_archive && lower_case(schema.encoding) == "utf-8";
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

/// `text` is what has been read already.
void take_parts(const std::string& name, std::string text, const ReadMore& read_more, Schema& schema,
                const TakePart& take) {
  const Format& format = format_of_later_file(text, name, schema);
  std::string heading;
  std::size_t first_line = 1;
  bool has_examples = false;
  bool is_open = true;
  while (true) {
    const std::size_t whole = is_open ? whole_examples_in(text, format.cutter(schema)) : text.size();
    TextFile file(name, heading + text.substr(0, whole), first_line);
    const std::string part(file.preview());
    // Lines that hold no example, such as a header, wait for the next.
    if (Dataset data = read_part(file, schema, Purpose::predicting); data.size() > 0) {
      const auto heading_of = format_of_later_file(part, name, schema).heading;
      const bool is_first = !std::exchange(has_examples, true);
      if (is_first && heading_of != nullptr) heading = heading_of(part, schema);
      first_line = file.line() - std::ranges::count(heading, '\n');
      text.erase(0, whole);
      take(std::move(data), is_first && !is_open);
    }
    if (!is_open) break;
    is_open = read_more(text);
  }
  if (!has_examples) refuse_empty(name);
}

void take_whole(TextFile& file, Schema& schema, const TakePart& take) {
  Dataset data = read_part(file, schema, Purpose::predicting);
  if (data.size() == 0) refuse_empty(file.name());
  take(std::move(data), true);
}

void take_file(TextFile& file, Schema& schema, const TakePart& take) {
  const Format& format = format_of_later_file(file.preview(), file.name(), schema);
  // Only all the indices together may show where they start.
  const bool seeks_first_index = &format == &svmlight_format && schema.matrix_width > 0 && schema.first_index == "auto";
  if (seeks_first_index || !can_be_cut(file.preview(), format, schema)) return take_whole(file, schema, take);
  std::string text;
  if (read_lines(file, text))
    return take_parts(file.name(), std::move(text), std::bind_front(read_lines, std::ref(file)), schema, take);
  TextFile all(file.name(), std::move(text), 1);
  take_whole(all, schema, take);
}

}  // namespace

void read_in_parts(const std::string& path, Schema& schema, const TakePart& take) {
  std::string start;
  if (path == "-") {
    const bool is_open = read_available(start);
    if (is_open && is_plain_text(start, schema) &&
        can_be_cut(start, format_of_later_file(start, input_name, schema), schema))
      return take_parts(input_name, std::move(start), read_available, schema, take);
  }
  TextFile file(path, schema.encoding, std::move(start));
  take_file(file, schema, take);
}

}  // namespace ssvm
