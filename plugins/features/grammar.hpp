// What the grammar's features and its oracle share. An item is a labelled bracket: span · categories + category. The
// constant block has a weight for each rule, in the order of the fitted state.
#pragma once

#include <map>
#include <sstream>
#include <ssvm/plugin.hpp>

namespace grammar {

/// Categories come first, then the root, then the tags.
using Symbol = std::uint32_t;
using Symbols = std::vector<Symbol>;

/// Spans [first, end) are numbered by their ends, so that a span's number does not depend on the sentence.
constexpr std::size_t span_of(std::size_t first, std::size_t end) { return end * (end - 1) / 2 + first; }
constexpr std::size_t span_count(std::size_t words) { return span_of(0, words + 1); }

/// The fitted labels are the categories. Each line of the state is one of
///
///     root LABEL        as the files spell the outermost bracket, if they have one: "(ROOT" or "("
///     tag NAME
///     rule PARENT CHILD...
///     chain TOP ... BOTTOM    categories that stand over one span, each the only child of the last
struct Grammar {
  explicit Grammar(const ssvm::Fitted& fitted) : categories(fitted.labels), root(categories.size()) {
    std::istringstream lines(fitted.state);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      std::string kind;
      words >> kind;
      if (kind == "root") words >> root_bracket;
      if (std::string name; kind == "tag" && words >> name) tags.emplace(name, root + 1 + tags.size());
      Symbols symbols;
      for (Symbol symbol = 0; words >> symbol;) symbols.push_back(symbol);
      if (kind == "rule") rules.emplace(symbols, rules.size());
      if (kind == "chain") chains.push_back(symbols);
    }
  }

  std::size_t symbols() const { return root + 1 + tags.size(); }
  /// symbols() for one that training never saw.
  Symbol tag_of(const ssvm::Example& x, std::size_t word) const {
    const auto found = tags.find(std::string_view(x.text[word * x.fields + 1]));
    return found != tags.end() ? found->second : symbols();
  }

  ssvm::Labels categories;
  Symbol root;
  std::string root_bracket;
  std::map<std::string, Symbol, std::less<>> tags;
  std::map<Symbols, std::size_t> rules;  // the parent, then its children
  std::vector<Symbols> chains;           // no two have the same categories
};

}  // namespace grammar
