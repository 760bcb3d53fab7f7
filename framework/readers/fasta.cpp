// Aligned FASTA, in which two records are an example. A record is a line: its text is the header and the letters, and
// its label the letters with their gaps.
#include "readers/fasta.hpp"

#include <algorithm>

#include "readers/format.hpp"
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

Dataset read_fasta(TextFile& file, Schema& schema, Purpose purpose) {
  Dataset data{.source = file.name(), .kind = SSVM_ALIGNMENTS, .grouped = true, .fields = 2};
  const std::size_t first_line = file.line();
  const std::string text = file.rest();
  std::vector<Sequence> sequences = sequences_in(text, data.source, first_line);
  for (Sequence& sequence : sequences) sequence.letters = in_alphabet(std::move(sequence.letters), schema);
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

/// Letters follow a header with nothing between them, where a token would have its label.
bool is_fasta(const Sample& sample, const Schema& /*asked*/) {
  const auto is_letters = [](std::string_view line) {
    return !line.starts_with('>') && line.find_first_of(" \t,;") == std::string_view::npos;
  };
  return sample.lines[0].starts_with('>') && std::ranges::any_of(sample.lines, is_letters);
}

std::string write_fasta(const Dataset& data, const Schema& /*schema*/, Predicted predicted) {
  std::string text;
  for (std::size_t line = 0; line < data.lines(); ++line)
    text += fmt::format("{}\n{}\n", data.text[line * data.fields], predicted[line]);
  return text;
}

Cutter cut_after_pairs(const Schema& /*schema*/) {
  return [is_half_a_pair = false](std::string_view line) mutable {
    if (!line.starts_with('>')) return trim(line).empty() && !is_half_a_pair ? Cut::after : Cut::none;
    is_half_a_pair = !is_half_a_pair;
    return is_half_a_pair ? Cut::before : Cut::none;
  };
}

}  // namespace

std::string in_alphabet(std::string letters, const Schema& schema) {
  if (schema.has_literal_alphabet) return letters;
  // A2M and Stockholm write insertions in lower case, with dots across from them. Genomes write repeats so.
  for (char& letter : letters) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    if (letter == '.') letter = '-';
  }
  return letters;
}

const Format fasta_format{.name = "fasta",
                          .keys = "alphabet",
                          .recognise = is_fasta,
                          .read = read_fasta,
                          .write = write_fasta,
                          .cutter = cut_after_pairs};

}  // namespace ssvm
