#include "readers/records.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

struct Sequence {
  std::size_t line;
  std::string_view header;
  std::string letters = {};
};

std::vector<Sequence> sequences_in(std::string_view text, const std::string& source, std::size_t number) {
  std::vector<Sequence> sequences;
  for (; !text.empty(); ++number) {
    const std::string_view line = trim(take_line(text));
    if (line.empty() || line.starts_with(';')) continue;
    if (line.starts_with('>')) {
      sequences.push_back({number, line});
    } else if (sequences.empty()) {
      refuse("{}:{}: a FASTA record starts with a > line", source, number);
    } else {
      sequences.back().letters += join(words(line), "");
    }
  }
  if (sequences.size() % 2 != 0)
    refuse("{}:{}: this record has no partner; two records are a pair", source, sequences.back().line);
  return sequences;
}

}  // namespace

Dataset read_records(TextFile& file) {
  Dataset data{.source = file.name(), .grouped = true, .holds_records = true, .fields = 1};
  std::size_t number = file.line();
  const std::string text = file.rest();
  for (std::string_view rest = text; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (trim(line).empty()) {
      data.end_example();
      continue;
    }
    data.add_line(line, number);
    data.text.push_back(data.labels.back());
  }
  data.end_example();
  data.rows = Rows::empty(data.lines());
  return data;
}

Dataset read_fasta(TextFile& file, Purpose purpose) {
  Dataset data{.source = file.name(), .kind = SSVM_ALIGNMENTS, .grouped = true, .fields = 2};
  const std::size_t first_line = file.line();
  const std::string text = file.rest();
  const std::vector<Sequence> sequences = sequences_in(text, data.source, first_line);
  const auto has_gap = [](const Sequence& sequence) { return sequence.letters.find('-') != std::string::npos; };
  // Sequences of one length and with no gaps are an alignment only where one is expected.
  const bool may_be_aligned = purpose != Purpose::predicting || std::ranges::any_of(sequences, has_gap);
  for (std::size_t first = 0; first < sequences.size(); first += 2) {
    const auto pair = std::span(sequences).subspan(first, 2);
    const bool are_level = characters(pair[0].letters) == characters(pair[1].letters);
    if (!are_level && (purpose != Purpose::predicting || std::ranges::any_of(pair, has_gap))) {
      refuse("{}:{}: the record has {} columns, and its partner {}; an aligned pair has as many", data.source,
             pair[1].line, characters(pair[1].letters), characters(pair[0].letters));
    }
    for (const Sequence& sequence : pair) {
      std::string letters = sequence.letters;
      std::erase(letters, '-');
      if (letters.empty()) refuse("{}:{}: the record has no letters", data.source, sequence.line);
      data.add_line(may_be_aligned && are_level ? sequence.letters : "", sequence.line);
      data.text.push_back(data.keep(sequence.header, sequence.line));
      data.text.push_back(data.keep(letters, sequence.line));
    }
    data.end_example();
  }
  data.rows = Rows::empty(data.lines());
  return data;
}

}  // namespace ssvm
