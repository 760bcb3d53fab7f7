// A weighted context-free grammar over tagged words, read off the training trees. An output is its labelled brackets.
// Ψ counts the rules that they imply, and puts each span's row in the block of each category over it (Taskar, Klein,
// Collins, Koller and Manning, 2004).
//
// The brackets over one span must imply their order, so each set of categories has the order that training shows most.
// A label that stands twice over one span is a category of its own the second time, with a space for each repeat.
#include "grammar.hpp"

#include <set>

#include "fnv.hpp"
#include "treebank.hpp"

namespace {

using namespace grammar;
using treebank::Bracket;

constexpr std::array metrics{ssvm::Metric{"bracket_f1", 1, 0}};
constexpr std::size_t longest_sentence = 500;

/// A span and its categories.
struct Node {
  std::size_t first, end;
  Symbols chain;
};

Symbols sorted(Symbols symbols) {
  std::ranges::sort(symbols);
  return symbols;
}

std::vector<Bracket> with_repeats_marked(std::vector<Bracket> brackets) {
  std::set<Bracket> seen;
  for (Bracket& bracket : brackets) {
    while (!seen.insert(bracket).second) bracket.label += ' ';
  }
  return brackets;
}

std::vector<Node> nodes_of(const ssvm::Example& x, const ssvm::Labels& categories) {
  std::vector<Node> nodes;
  for (const Bracket& bracket : with_repeats_marked(treebank::Tree(x).brackets)) {
    if (nodes.empty() || nodes.back().first != bracket.first || nodes.back().end != bracket.end)
      nodes.push_back({bracket.first, bracket.end, {}});
    nodes.back().chain.push_back(categories.find(bracket.label));
  }
  return nodes;
}

/// Calls visit(rule) for each rule of the tree whose nodes are given, each before those inside it. False if two cross.
template <class Visit>
bool for_each_rule(const Grammar& grammar, const ssvm::Example& x, const std::vector<Node>& nodes, const Visit& visit) {
  std::vector<std::pair<std::size_t, Symbols>> open{{x.lines, {grammar.root}}};  // the end of each, and its rule so far
  auto next = nodes.begin();
  for (std::size_t word = 0; word < x.lines; ++word) {
    for (; next != nodes.end() && next->first == word; ++next) {
      if (next->end > open.back().first) return false;
      open.back().second.push_back(next->chain.front());
      for (std::size_t k = 1; k < next->chain.size(); ++k) visit(Symbols{next->chain[k - 1], next->chain[k]});
      open.emplace_back(next->end, Symbols{next->chain.back()});
    }
    open.back().second.push_back(grammar.tag_of(x, word));
    for (; !open.empty() && open.back().first == word + 1; open.pop_back()) visit(open.back().second);
  }
  return true;
}

template <class Counts>
auto commonest(const Counts& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

std::string line_of(const char* kind, const Symbols& symbols) {
  std::string line = kind;
  for (const Symbol symbol : symbols) line += ' ' + std::to_string(symbol);
  return line + '\n';
}

class Parser {
 public:
  static constexpr ssvm::About about{.name = "grammar",
                                     .help = "parse trees, by the rules of the training trees and features of spans",
                                     .suits = SSVM_PARSES};

  static ssvm::Fitted fit(const ssvm::Options& /*options*/, std::span<const ssvm::Example> examples) {
    ssvm::Fitted fitted = symbols_in(examples);
    std::map<Symbols, std::map<Symbols, std::size_t>> orders;
    for (const ssvm::Example& x : examples) {
      for (const Node& node : nodes_of(x, fitted.labels)) ++orders[sorted(node.chain)][node.chain];
    }
    for (const auto& entry : orders) fitted.state += line_of("chain", commonest(entry.second));
    const Grammar grammar(fitted);
    std::set<Symbols> rules;
    for (const ssvm::Example& x : examples) {
      std::vector<Node> nodes = nodes_of(x, fitted.labels);
      for (Node& node : nodes) node.chain = commonest(orders[sorted(node.chain)]);
      for_each_rule(grammar, x, nodes, [&](const Symbols& rule) { rules.insert(rule); });
    }
    for (const Symbols& rule : rules) fitted.state += line_of("rule", rule);
    return fitted;
  }

  explicit Parser(const ssvm::Setup& setup) : grammar_(setup) {
    for (const Symbols& chain : grammar_.chains) {
      orders_[sorted(chain)] = chain;
      longest_chain_ = std::max(longest_chain_, chain.size());
    }
  }

  ssvm::Layout layout() const {
    return {.structure = "grammar",
            .input = {"span", categories()},
            .constant = {"rule", grammar_.rules.size(), 1},
            .flags = SSVM_ITEMS,
            .metric_count = metrics.size(),
            .metrics = metrics.data()};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    const std::size_t true_brackets = x.labels != nullptr ? treebank::Tree(x).brackets.size() : 0;
    return ssvm::item_shape(span_count(x.lines) * categories(),
                            std::max((2 * x.lines - 1) * longest_chain_, true_brackets));
  }

  /// The words and the tags at and beside a span's ends, and its length.
  static void rows(const ssvm::Example& x, const ssvm::Sink& sink) {
    if (x.fields != 2) throw std::runtime_error("it needs tagged words, or trees in Penn brackets");
    if (x.lines > longest_sentence)
      throw std::runtime_error("the sentence is longer than the limit of " + std::to_string(longest_sentence) +
                               " words");
    std::vector<std::uint64_t> words(x.lines + 2);  // with a 0 at each end
    std::vector<std::uint64_t> tags(words);
    for (std::size_t word = 0; word < x.lines; ++word) {
      words[word + 1] = hash_of(x.text[word * x.fields]);
      tags[word + 1] = hash_of(x.text[word * x.fields + 1]);
    }
    std::vector<std::uint64_t> ids;
    const auto add = [&](std::uint64_t part, std::uint64_t other = 0) {
      ids.push_back(extended(extended(ids.size() + 1, part), other));
    };
    for (std::size_t last = 1; last <= x.lines; ++last) {
      for (std::size_t first = 1; first <= last; ++first) {
        const std::size_t length = last - first + 1;
        ids.clear();
        add(length <= 5 ? length : 5 + length / 5);
        for (const std::size_t at : {first - 1, first, last, last + 1}) {
          add(words[at]);
          add(tags[at]);
        }
        add(tags[first], tags[last]);
        add(tags[first - 1], tags[first]);
        add(tags[last], tags[last + 1]);
        add(tags[first - 1], tags[last + 1]);
        sink.row(ids, std::vector(ids.size(), 1.0));
      }
    }
  }

  void truth(const ssvm::Case& task, ssvm::ItemList& y) const {
    for (const auto& [first, end, label] : with_repeats_marked(treebank::Tree(task.example).brackets)) {
      const std::int32_t category = grammar_.categories.find(label);
      if (category != SSVM_UNSEEN) {
        y.add(span_of(first, end) * categories() + category);
      } else {
        y.add_unseen();
      }
    }
  }

  void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) const {
    for (const std::size_t item : y) psi.input(item / categories(), item % categories());
    for_each_rule(grammar_, task.example, tree_of(y),
                  [&](const Symbols& rule) { psi.constant(0, grammar_.rules.at(rule)); });
  }

  bool allows(const ssvm::Case& task, ssvm::ConstOutput y) const {
    const std::vector<Node> nodes = tree_of(y);
    bool are_known = std::ranges::all_of(nodes, [&](const Node& node) { return orders_.contains(sorted(node.chain)); });
    const auto look_up = [&](const Symbols& rule) { are_known = are_known && grammar_.rules.contains(rule); };
    return are_known && for_each_rule(grammar_, task.example, nodes, look_up) && are_known;
  }

  /// With no brackets, the tree is flat.
  void spell(const ssvm::Case& task, ssvm::ConstOutput y, const ssvm::Sink& sink) const {
    std::vector<std::string> opens(task.example.lines);
    std::vector<std::size_t> closes(opens.size());
    const std::vector<Bracket> brackets = brackets_of(y);
    const bool is_one_phrase = !brackets.empty() && brackets[0].first == 0 && brackets[0].end == opens.size();
    opens.front() = grammar_.root_bracket.empty() && !is_one_phrase ? "(ROOT" : grammar_.root_bracket;
    closes.back() = opens.front().empty() ? 0 : 1;
    for (const Bracket& bracket : brackets) {
      opens[bracket.first] += "(" + bracket.label;
      ++closes[bracket.end - 1];
    }
    for (std::size_t word = 0; word < opens.size(); ++word)
      sink.text(opens[word] + '*' + std::string(closes[word], ')'));
  }

  void measure(const ssvm::Case& task, const ssvm::Scores& /*theta*/, ssvm::ConstOutput y, ssvm::Ratio* ratios) const {
    ratios[0] = treebank::bracket_f1(task.example, brackets_of(y));
  }

 private:
  static ssvm::Fitted symbols_in(std::span<const ssvm::Example> examples) {
    std::set<std::string> categories;
    std::set<std::string> tags;
    std::map<std::string, std::size_t> roots;
    for (const ssvm::Example& x : examples) {
      const treebank::Tree tree(x);
      ++roots[tree.root];
      for (const Bracket& bracket : with_repeats_marked(tree.brackets)) categories.insert(bracket.label);
      for (std::size_t word = 0; word < x.lines; ++word) tags.emplace(x.text[word * x.fields + 1]);
    }
    if (categories.empty()) throw std::runtime_error("no tree has a phrase");
    ssvm::Fitted fitted{{}, "root " + commonest(roots) + '\n'};
    for (const std::string& category : categories) fitted.labels.add(category);
    for (const std::string& tag : tags) fitted.state += "tag " + tag + '\n';
    return fitted;
  }

  std::size_t categories() const { return grammar_.categories.size(); }

  std::vector<Node> tree_of(ssvm::ConstOutput y) const {
    std::vector<Node> nodes;
    std::size_t end = 1;
    for (const std::size_t item : y) {
      const std::size_t span = item / categories();
      while (span >= span_count(end)) ++end;
      if (nodes.empty() || span_of(nodes.back().first, nodes.back().end) != span)
        nodes.push_back({span - span_of(0, end), end, {}});
      nodes.back().chain.push_back(item % categories());
    }
    for (Node& node : nodes) {
      if (const auto order = orders_.find(node.chain); order != orders_.end()) node.chain = order->second;
    }
    std::ranges::sort(
        nodes, [](const Node& a, const Node& b) { return std::pair(a.first, b.end) < std::pair(b.first, a.end); });
    return nodes;
  }

  std::vector<Bracket> brackets_of(ssvm::ConstOutput y) const {
    std::vector<Bracket> brackets;
    for (const Node& node : tree_of(y)) {
      for (const Symbol category : node.chain) {
        const std::string& name = grammar_.categories[category];
        brackets.push_back({node.first, node.end, name.substr(0, name.find_last_not_of(' ') + 1)});
      }
    }
    return brackets;
  }

  Grammar grammar_;
  std::map<Symbols, Symbols> orders_;  // each chain, by its sorted categories
  std::size_t longest_chain_ = 1;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Parser>())
