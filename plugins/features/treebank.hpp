// Trees as the reader of Penn brackets labels their words, and as evalb scores them.
#pragma once

#include <ssvm/plugin.hpp>

namespace treebank {

struct Bracket {
  auto operator<=>(const Bracket&) const = default;

  std::size_t first, end;
  std::string label;
};

struct Tree {
  explicit Tree(const ssvm::Example& x) {
    if (x.fields != 2) throw std::runtime_error("it needs trees in Penn brackets");
    std::vector<std::size_t> open;
    for (std::size_t word = 0; word < x.lines; ++word) {
      const std::string_view text = x.labels[word];
      const std::size_t star = text.rfind('*');
      if (star == std::string_view::npos) throw ssvm::BadLine(word, "it needs trees in Penn brackets");
      for (std::size_t at = text.find('('); at < star; at = text.find('(', at + 1)) {
        open.push_back(brackets.size());
        brackets.push_back(
            {word, 0, std::string(text.substr(at + 1, std::min(text.find('(', at + 1), star) - at - 1))});
      }
      for (std::size_t closes = text.size() - star - 1; closes > 0; --closes) {
        if (open.empty()) throw ssvm::BadLine(word, "a bracket closes nothing");
        brackets[open.back()].end = word + 1;
        open.pop_back();
      }
    }
    if (!open.empty()) throw ssvm::BadLine(0, "a bracket is never closed");
    while (!brackets.empty() &&
           (brackets[0].label.empty() || brackets[0].label == "ROOT" || brackets[0].label == "TOP")) {
      if (root.empty()) root = "(" + brackets[0].label;
      brackets.erase(brackets.begin());
    }
  }

  std::vector<Bracket> brackets;  // each before those inside it
  std::string root;               // the bracket around all others, which is no phrase
};

/// As under evalb's COLLINS.prm: punctuation is no part of a span, and PRT is ADVP.
inline std::vector<Bracket> as_scored(const ssvm::Example& x, const std::vector<Bracket>& brackets) {
  constexpr std::array<std::string_view, 5> punctuation{",", ":", "``", "''", "."};
  std::vector<std::size_t> words_before{0};
  for (std::size_t word = 0; word < x.lines; ++word)
    words_before.push_back(words_before.back() + 1 - std::ranges::count(punctuation, x.text[word * x.fields + 1]));
  std::vector<Bracket> scored;
  for (const auto& [first, end, label] : brackets) {
    if (words_before[first] < words_before[end])
      scored.push_back({words_before[first], words_before[end], label == "PRT" ? "ADVP" : label});
  }
  std::ranges::sort(scored);
  return scored;
}

inline ssvm::Ratio bracket_f1(const ssvm::Example& x, const std::vector<Bracket>& predicted) {
  const std::vector<Bracket> gold = as_scored(x, Tree(x).brackets);
  const std::vector<Bracket> found = as_scored(x, predicted);
  std::vector<Bracket> right;
  std::ranges::set_intersection(gold, found, std::back_inserter(right));
  return {2 * static_cast<double>(right.size()), static_cast<double>(gold.size() + found.size())};
}

}  // namespace treebank
