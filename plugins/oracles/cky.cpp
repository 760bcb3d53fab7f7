// CKY for rules of any length. The rules' right sides form a trie, and a span holds the best score of each prefix that
// covers it. A prefix grows by a symbol over the next span; one that is a whole right side makes its parent, on which a
// chain of unary rules may stand.
#include <utility>

#include "../features/grammar.hpp"

namespace {

using namespace grammar;
using ssvm::forbidden;

constexpr std::uint32_t none = UINT32_MAX;

struct Trie {
  struct Step {
    Symbol symbol;
    std::uint32_t node;
  };
  struct Completion {
    Symbol parent;
    std::size_t rule;
  };
  struct Node {
    Step last{};  // its symbol, and the node before it
    std::vector<Step> steps = {};
    std::vector<Completion> completions = {};
  };
  struct Chain {
    Symbols categories;
    std::vector<std::size_t> rules;
  };

  explicit Trie(const Grammar& grammar) : nodes(1), first_nodes(grammar.symbols() + 1, none) {
    for (const auto& [rule, index] : grammar.rules) {
      std::uint32_t at = 0;
      for (const Symbol child : std::span(rule).subspan(1)) {
        if (std::ranges::count(nodes[at].steps, child, &Step::symbol) == 0) {
          nodes[at].steps.push_back({child, static_cast<std::uint32_t>(nodes.size())});
          nodes.push_back({{child, at}});
        }
        at = std::ranges::find(nodes[at].steps, child, &Step::symbol)->node;
      }
      nodes[at].completions.push_back({rule[0], index});
    }
    for (const auto& [symbol, node] : nodes[0].steps) first_nodes[symbol] = node;
    for (const Symbols& categories : grammar.chains) {
      Chain& chain = chains.emplace_back(Chain{categories, {}});
      for (std::size_t k = 1; k < categories.size(); ++k)
        chain.rules.push_back(grammar.rules.at({categories[k - 1], categories[k]}));
    }
  }

  std::vector<Node> nodes;
  std::vector<std::uint32_t> first_nodes;  // by symbol
  std::vector<Chain> chains;
};

class Chart {
 public:
  Chart(const Grammar& grammar, const Trie& trie, const ssvm::Query& phi)
      : grammar_(grammar),
        trie_(trie),
        phi_(phi),
        weights_(phi.theta.constant.data),
        cells_(span_count(phi.example.lines)),
        growing_(trie.nodes.size()) {}

  void parse(ssvm::ItemList& y) {
    const std::size_t words = phi_.example.lines;
    for (std::size_t end = 1; end <= words; ++end) {
      for (std::size_t first = end; first-- > 0;) fill(first, end);
    }
    const Made& whole = cells_[span_of(0, words)].made[grammar_.root];
    if (whole.score > forbidden) {
      add_children(0, words, whole.node, y);
    } else {
      y.give_up();
    }
  }

 private:
  struct Prefix {
    double score = forbidden;
    std::uint32_t node = 0;
    std::uint32_t split = 0;  // where its last symbol starts
  };
  /// A category by a rule that is not part of a chain.
  struct Made {
    double score = forbidden;
    std::uint32_t node = 0;
  };
  struct Cell {
    std::vector<Prefix> prefixes;
    std::size_t growable = 0;          // so many of them come first, and can grow
    std::vector<Made> made;            // by category, and the root
    std::vector<double> scores;        // by symbol
    std::vector<std::uint32_t> chain;  // that gave each category its score
  };

  void fill(std::size_t first, std::size_t end) {
    Cell& cell = cells_[span_of(first, end)];
    cell.made.resize(grammar_.root + 1);
    cell.scores.assign(grammar_.symbols() + 1, forbidden);
    cell.chain.resize(grammar_.root);
    const auto start_with = [&](Symbol symbol) {
      if (trie_.first_nodes[symbol] != none && cell.scores[symbol] > forbidden)
        cell.prefixes.push_back({cell.scores[symbol], trie_.first_nodes[symbol], static_cast<std::uint32_t>(first)});
    };
    if (end == first + 1) {
      const Symbol tag = grammar_.tag_of(phi_.example, first);
      cell.scores[tag] = 0;
      start_with(tag);
    }
    grow(first, end, cell.prefixes);
    complete(cell, 0, false);
    stack_chains(cell, span_of(first, end));
    const std::size_t grown = cell.prefixes.size();
    for (Symbol category = 0; category < grammar_.root; ++category) start_with(category);
    complete(cell, grown, true);
    const auto spent = std::ranges::partition(
        cell.prefixes, [&](const Prefix& prefix) { return !trie_.nodes[prefix.node].steps.empty(); });
    cell.growable = cell.prefixes.size() - spent.size();
  }

  void grow(std::size_t first, std::size_t end, std::vector<Prefix>& prefixes) {
    reached_.clear();
    for (std::size_t split = first + 1; split < end; ++split) {
      const Cell& left = cells_[span_of(first, split)];
      const double* const right = cells_[span_of(split, end)].scores.data();
      for (const Prefix& prefix : std::span(left.prefixes).first(left.growable)) {
        for (const auto& [symbol, node] : trie_.nodes[prefix.node].steps) {
          const double score = prefix.score + right[symbol];
          if (!(score > growing_[node].score)) continue;
          if (growing_[node].score == forbidden) reached_.push_back(node);
          growing_[node] = {score, node, static_cast<std::uint32_t>(split)};
        }
      }
    }
    for (const std::uint32_t node : reached_) prefixes.push_back(std::exchange(growing_[node], {}));
  }

  /// Over one category, only the root is made like this; other parents are chains.
  void complete(Cell& cell, std::size_t from, bool is_root_only) const {
    for (const Prefix& prefix : std::span(cell.prefixes).subspan(from)) {
      for (const auto& [parent, rule] : trie_.nodes[prefix.node].completions) {
        const double score = prefix.score + weights_[rule];
        if (score > cell.made[parent].score && (!is_root_only || parent == grammar_.root))
          cell.made[parent] = {score, prefix.node};
      }
    }
  }

  void stack_chains(Cell& cell, std::size_t span) const {
    for (std::uint32_t c = 0; c < trie_.chains.size(); ++c) {
      const auto& [categories, rules] = trie_.chains[c];
      double score = cell.made[categories.back()].score;
      if (score == forbidden) continue;
      for (const Symbol category : categories) score += phi_.item(span * grammar_.root + category);
      for (const std::size_t rule : rules) score += weights_[rule];
      if (!(score > cell.scores[categories.front()])) continue;
      cell.scores[categories.front()] = score;
      cell.chain[categories.front()] = c;
    }
  }

  /// Adds the brackets under a prefix, from its last symbol to its first.
  void add_children(std::size_t first, std::size_t end, std::uint32_t node, ssvm::ItemList& y) const {
    while (node != 0) {
      const std::size_t split = std::ranges::find(cells_[span_of(first, end)].prefixes, node, &Prefix::node)->split;
      const auto [symbol, before] = trie_.nodes[node].last;
      if (symbol < grammar_.root) {
        const Cell& child = cells_[span_of(split, end)];
        const Symbols& chain = trie_.chains[child.chain[symbol]].categories;
        for (const Symbol category : chain) y.add(span_of(split, end) * grammar_.root + category);
        add_children(split, end, child.made[chain.back()].node, y);
      }
      node = before;
      end = split;
    }
  }

  const Grammar& grammar_;
  const Trie& trie_;
  const ssvm::Query& phi_;
  const double* weights_;
  std::vector<Cell> cells_;
  std::vector<Prefix> growing_;  // by node, for the span that is being filled
  std::vector<std::uint32_t> reached_;
};

struct Cky {
  static constexpr ssvm::About about{
      .name = "cky", .help = "chart parsing with unary and n-ary rules", .structures = "grammar"};

  explicit Cky(const ssvm::Setup& setup) : rules(setup), trie(rules) {}

  static double effort(const ssvm::Shape& shape) { return static_cast<double>(shape.states * shape.parts); }
  void argmax(const ssvm::Query& phi, ssvm::ItemList& y) const { Chart(rules, trie, phi).parse(y); }

  Grammar rules;
  Trie trie;
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Cky>())
