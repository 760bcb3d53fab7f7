#include "readers/word_vectors.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace ssvm {
namespace {

constexpr const char* on_binary = "; word2vec's binary format is not read, so save the vectors as text";

/// Fills the vector from the end of the line, since a word may hold spaces. Returns the word, or nothing if it cannot.
std::optional<std::string_view> take_vector(std::string_view line, std::span<float> vector) {
  for (std::size_t k = vector.size(); k > 0; --k) {
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    const std::size_t gap = line.find_last_of(" \t");
    if (gap == std::string_view::npos) return {};
    vector[k - 1] = static_cast<float>(to_number(line.substr(gap + 1)).value_or(NAN));
    if (!std::isfinite(vector[k - 1])) return {};
    line = line.substr(0, gap);
  }
  line = trim(line);
  // A longer vector would leave its first numbers behind the word.
  const std::size_t gap = line.find_last_of(" \t");
  const std::string_view last = gap == std::string_view::npos ? "" : line.substr(gap + 1);
  return to_number(last) && !is_digits(last) ? std::nullopt : std::optional(line);
}

}  // namespace

WordVectors::WordVectors(std::vector<std::string> words, std::vector<float> values)
    : words_(std::move(words)), values_(std::move(values)) {
  if (words_.empty() || values_.empty() || values_.size() % words_.size() != 0)
    fail("the words and their vectors do not agree");
  for (std::size_t row = 0; row < words_.size(); ++row) rows_.emplace(words_[row], row);
}

std::shared_ptr<const WordVectors> WordVectors::read(TextFile& file) try {
  std::vector<std::string> known;
  std::vector<float> values;
  std::size_t width = 0;
  std::size_t odd_words = 0;
  std::optional<double> declared;
  std::size_t number = file.line();
  for (std::string lines = file.next_lines(); !lines.empty(); lines = file.next_lines()) {
    for (std::string_view rest = lines; !rest.empty(); ++number) {
      const std::string_view line = take_line(rest);
      if (trim(line).empty()) continue;
      if (width == 0) {
        const std::vector<std::string> cells = ssvm::words(line);
        if (cells.size() == 2 && std::ranges::all_of(cells, is_digits)) {
          declared = to_number(cells[0]);
          continue;
        }
        width = std::max<std::size_t>(cells.size() - 1, 1);
      }
      values.resize(values.size() + width);
      const std::optional<std::string_view> word = take_vector(line, std::span(values).last(width));
      if (!word) {
        refuse("{}:{}: expected a word and {}, as word2vec and GloVe write them in text{}", file.name(), number,
               count_of(width, "number"), is_utf8(line) ? "" : on_binary);
      }
      if (word->empty() || !is_utf8(*word)) {
        ++odd_words;
        values.resize(values.size() - width);
      } else {
        known.emplace_back(*word);
      }
    }
  }
  if (known.empty()) refuse("{}:1: the file holds no vectors", file.name());
  const std::size_t count = known.size() + odd_words;
  const auto vectors = std::make_shared<WordVectors>(std::move(known), std::move(values));
  if (odd_words > 0)
    vectors->notes_.push_back(Note::remark("{}: {} left out, for a word that is blank or not UTF-8", file.name(),
                                           count_of(odd_words, "vector")));
  if (declared && *declared != static_cast<double>(count))
    vectors->notes_.push_back(
        Note::warning("{}:1: the header counts {} vectors, and the file has {}", file.name(), *declared, count));
  return vectors;
} catch (const EncodingError&) {
  refuse("{}:1: this is not UTF-8 text{}", file.name(), on_binary);
}

std::span<const float> WordVectors::find(std::string_view word) const {
  auto found = rows_.find(word);
  if (found == rows_.end()) found = rows_.find(unicode::lower_case(word));
  if (found == rows_.end()) return {};
  return std::span(values_).subspan(found->second * width(), width());
}

std::size_t WordVectors::add_to(Dataset& data, std::size_t field) const {
  SparseRows rows;
  std::size_t lacking = 0;
  for (std::size_t line = 0; line < data.lines(); ++line) {
    const std::span<const float> vector = find(data.text[line * data.fields + field]);
    if (vector.empty()) ++lacking;
    for (std::size_t k = 0; k < vector.size(); ++k) rows.add(k, vector[k]);
    const RowView own = data.rows[line];
    for (std::size_t k = 0; k < own.size; ++k) rows.add(width() + own.column[k], own.value[k]);
    rows.end_row();
  }
  // The other ids are hashes of 64 bits, which are never so small.
  std::vector<std::uint64_t> ids = consecutive_ids(width(), 1);
  ids.insert(ids.end(), data.rows.ids().begin(), data.rows.ids().end());
  data.rows = Rows(std::move(rows), std::move(ids));
  return lacking;
}

}  // namespace ssvm
