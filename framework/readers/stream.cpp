#include "readers/stream.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "readers/text_table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

const std::string input_name = "standard input";

/// Follows the lines of one format, and says where examples end.
class Cutter {
 public:
  explicit Cutter(const Schema& schema) : schema_(schema) {}

  enum class Cut : std::uint8_t { none, before, after };

  Cut at(std::string_view line) {
    const bool is_blank = line.find_first_not_of(" \t\r") == std::string_view::npos;
    if (schema_.format == "svmlight") return by_qid(line, is_blank);
    if (schema_.is_table()) {
      depth_ = (depth_ + std::ranges::count(line, '"')) % 2;
      // An empty row counts only if another follows it.
      return depth_ == 0 && line.find_first_not_of(" \t\r,;") != std::string_view::npos ? Cut::after : Cut::none;
    }
    if (schema_.format == "fasta") {
      if (line.starts_with('>')) return ++depth_ % 2 == 1 ? Cut::before : Cut::none;
      return is_blank && depth_ % 2 == 0 ? Cut::after : Cut::none;
    }
    if (schema_.format != "brackets") return is_blank ? Cut::after : Cut::none;
    const bool is_tree = depth_ > 0 || trim(line).starts_with('(');
    if (is_tree) depth_ += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    const bool is_column = !is_tree && words(line).size() == 2 && words(line)[1].find('/') == std::string::npos;
    return depth_ <= 0 && !is_column ? Cut::after : Cut::none;
  }

 private:
  Cut by_qid(std::string_view line, bool is_blank) {
    line = line.substr(0, line.find(" #"));
    const std::size_t at = line.find("qid:");
    if (trim(line).starts_with('#')) return Cut::none;
    if (is_blank || at == std::string_view::npos || schema_.has_single_lines) return Cut::after;
    const std::string_view qid = line.substr(at, line.find_first_of(" \t\r", at) - at);
    return std::exchange(qid_, qid) != qid ? Cut::before : Cut::none;
  }

  const Schema& schema_;
  std::ptrdiff_t depth_ = 0;  // of quotes, records or brackets
  std::string_view qid_;
};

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

/// The lines above a table's first row, which each later part needs too.
std::string heading_of(std::string_view text, const Schema& schema) {
  std::string_view rows = text;
  const TextTable table = csv_table(text, input_name, schema);
  for (std::size_t line = 0; table.has_header && line < table.first_line; ++line) take_line(rows);
  return std::string(text.substr(0, text.size() - rows.size()));
}

}  // namespace

std::size_t whole_examples_in(std::string_view text, const Schema& schema) {
  Cutter cutter(schema);
  std::size_t whole = 0;
  for (std::size_t start = 0, end = text.find('\n'); end != std::string_view::npos;
       start = end + 1, end = text.find('\n', start)) {
    const Cutter::Cut cut = cutter.at(text.substr(start, end - start));
    if (cut != Cutter::Cut::none) whole = cut == Cutter::Cut::before ? start : end + 1;
  }
  return whole;
}

void read_stream(Schema& schema, const std::function<void(Dataset)>& take) {
  std::string text;
  bool is_open = read_available(text);
  if (!is_open || !can_be_cut(text, schema)) {
    TextFile file("-", schema.encoding, std::move(text));
    Dataset data = read_part(file, schema, Purpose::predicting);
    if (data.size() == 0) refuse_empty(input_name);
    return take(std::move(data));
  }
  std::string heading;
  std::size_t first_line = 1;
  bool has_examples = false;
  while (true) {
    const std::size_t whole = is_open ? whole_examples_in(text, schema) : text.size();
    TextFile file(input_name, heading + text.substr(0, whole), first_line);
    const std::string part(file.preview());
    // Lines that hold no example, such as a header, wait for the next.
    if (Dataset data = read_part(file, schema, Purpose::predicting); data.size() > 0) {
      if (!has_examples && schema.is_table()) heading = heading_of(part, schema);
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
