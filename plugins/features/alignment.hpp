// What the alignment's features and its oracle share. Item i·m + j pairs letter i of the first sequence with letter j
// of the second, which has m. The constant block holds the substitution scores and, in its last row, those of gaps.
#pragma once

#include <ssvm/plugin.hpp>

namespace alignment {

enum GapWeight : std::uint8_t { gap_open, gap_extend, end_open, end_extend, gap_weights };

/// Its UTF-8 characters.
inline std::vector<std::string_view> letters_of(std::string_view text) {
  std::vector<std::string_view> letters;
  letters.reserve(text.size());
  while (!text.empty()) {
    std::size_t size = 1;
    while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) ++size;
    letters.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return letters;
}

inline std::vector<std::string_view> sequence_of(const ssvm::Example& x, std::size_t line) {
  if (x.lines != 2 || x.fields != 2) throw std::runtime_error("it needs pairs of sequences, from a FASTA file");
  return letters_of(x.text[line * x.fields + 1]);
}

}  // namespace alignment
