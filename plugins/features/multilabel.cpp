// A set of labels: each is a part that is off or on. Ψ(x, y) puts x in the block of every label that is
// on and, with pairs, counts each pair that is on together.
#include <cmath>
#include <set>
#include <sstream>
#include <ssvm/plugin.hpp>

namespace {

constexpr std::array options{
    ssvm::Option{"pairs", SSVM_TEXT, "none", "the pairs of labels that get weights", "none all tree"}};
constexpr std::size_t most_paired_labels = 2000;

/// How often each label is on, and each two together.
class Cooccurrences {
 public:
  Cooccurrences(const ssvm::Labels& labels, std::span<const ssvm::Example> examples)
      : size_(labels.size()), examples_(static_cast<double>(examples.size())), counts_(size_ * size_) {
    for (const ssvm::Example& example : examples) {
      std::set<std::size_t> set;
      for (const std::string& member : ssvm::members_of(example.labels[0])) set.insert(labels.find(member));
      for (const std::size_t a : set) {
        for (const std::size_t b : set) ++counts_[a * size_ + b];
      }
    }
  }

  /// Times the number of examples.
  double mutual_information(std::size_t a, std::size_t b) const {
    const auto part = [&](double both, double first, double second) {
      return both > 0 ? both * std::log(both * examples_ / (first * second)) : 0;
    };
    const double with_a = counts_[a * size_ + a];
    const double with_b = counts_[b * size_ + b];
    const double both = counts_[a * size_ + b];
    return part(both, with_a, with_b) + part(with_a - both, with_a, examples_ - with_b) +
           part(with_b - both, examples_ - with_a, with_b) +
           part(examples_ - with_a - with_b + both, examples_ - with_a, examples_ - with_b);
  }

 private:
  std::size_t size_;
  double examples_;
  std::vector<double> counts_;
};

/// The spanning tree of the most mutual information (Chow and Liu, 1968), by Prim's method. Its text lists the pairs.
std::string chow_liu_tree(const ssvm::Labels& labels, std::span<const ssvm::Example> examples) {
  struct Link {
    std::size_t label, to = 0;
    double information = -HUGE_VAL;
  };
  const Cooccurrences counts(labels, examples);
  std::vector<Link> outside;
  for (std::size_t label = 1; label < labels.size(); ++label) outside.push_back({label});
  std::string text;
  std::size_t newest = 0;
  while (!outside.empty()) {
    for (Link& link : outside) {
      const double information = counts.mutual_information(link.label, newest);
      if (information > link.information) link = {link.label, newest, information};
    }
    const auto best = std::ranges::max_element(outside, {}, &Link::information);
    newest = best->label;
    text += std::to_string(std::min(newest, best->to)) + " " + std::to_string(std::max(newest, best->to)) + "\n";
    outside.erase(best);
  }
  return text;
}

class Multilabel {
 public:
  static constexpr ssvm::About about{.name = "multilabel",
                                     .help = "a set of labels, written with commas",
                                     .options = options,
                                     .single_lines = true,
                                     .suits = SSVM_LABEL_SETS};

  static ssvm::Fitted fit(const ssvm::Options& given, std::span<const ssvm::Example> examples) {
    ssvm::Labels labels;
    for (const ssvm::Example& example : examples) {
      for (const std::string& member : ssvm::members_of(example.labels[0])) labels.add(member);
    }
    if (labels.size() == 0) throw std::runtime_error("every label set is empty");
    if (given.text("pairs") != "none" && labels.size() > most_paired_labels)
      throw std::runtime_error("pairs are limited to " + std::to_string(most_paired_labels) + " labels");
    labels = labels.sorted();
    return {labels, given.text("pairs") == "tree" ? chow_liu_tree(labels, examples) : ""};
  }

  explicit Multilabel(const ssvm::Setup& setup) : labels_(setup.labels) {
    std::istringstream tree(setup.state);
    for (ssvm::Edge pair{}; tree >> pair.from >> pair.to;) pairs_.push_back(pair);
    if (setup.options.text("pairs") != "all") return;
    for (std::uint32_t a = 0; a < labels_.size(); ++a) {
      for (std::uint32_t b = a + 1; b < labels_.size(); ++b) pairs_.push_back({a, b});
    }
  }

  ssvm::Layout layout() const {
    const std::size_t paired = pairs_.empty() ? 0 : labels_.size();
    return {.structure = "label-set",
            .input = {"unary", labels_.size()},
            .constant = {"pairs", paired, paired},
            .flags = pairs_.empty() ? unsigned{SSVM_OWN_COLUMNS} : 0};
  }

  /// A true label that training never saw gets a part of its own, which is always wrong.
  ssvm::Shape shape(const ssvm::Example& x) const {
    const auto is_unseen = [&](std::string_view member) { return labels_.find(member) == SSVM_UNSEEN; };
    const std::size_t unseen =
        x.labels != nullptr ? std::ranges::count_if(ssvm::members_of(x.labels[0]), is_unseen) : 0;
    return {.parts = labels_.size() + unseen, .states = 2, .edge_count = pairs_.size(), .edges = pairs_.data()};
  }

  void truth(const ssvm::Case& task, ssvm::Output y) const {
    std::ranges::fill(y.first(labels_.size()), 0);
    std::ranges::fill(y.subspan(labels_.size()), SSVM_UNSEEN);
    for (const std::string& member : ssvm::members_of(task.example.labels[0])) {
      if (const std::int32_t label = labels_.find(member); label != SSVM_UNSEEN) y[label] = 1;
    }
  }

  void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) const {
    for (std::size_t label = 0; label < labels_.size(); ++label) psi.input(0, label, y[label]);
    for (const auto& [a, b] : pairs_) psi.constant(a, b, y[a] * y[b]);
  }

  void expected_terms(const ssvm::Case& /*task*/, const ssvm::Marginal& marginal, ssvm::Terms psi) const {
    if (marginal.state == 0) return;
    if (marginal.is_edge == 0) return psi.input(0, marginal.index, marginal.probability);
    if (marginal.other == 1) psi.constant(pairs_[marginal.index].from, pairs_[marginal.index].to, marginal.probability);
  }

  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    for (std::size_t label = 0; label < labels_.size(); ++label) phi.unary(label, 1) = theta.input(0, label);
    for (std::size_t e = 0; e < pairs_.size(); ++e) phi.pair(e, 1, 1) = theta.constant(pairs_[e].from, pairs_[e].to);
  }

  void spell(const ssvm::Case& /*task*/, ssvm::ConstOutput y, const ssvm::Sink& sink) const {
    std::vector<std::string> set;
    for (std::size_t label = 0; label < labels_.size(); ++label) {
      if (y[label] == 1) set.push_back(labels_[label]);
    }
    sink.text(ssvm::set_of(set));
  }

 private:
  ssvm::Labels labels_;
  std::vector<ssvm::Edge> pairs_;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Multilabel>())
