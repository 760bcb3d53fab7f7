// Dependency trees with one root, factored by arcs. A word is a part, and its head is 0 for the root, or a word counted
// from 1. Each possible arc has a row of features, and Ψ is the sum of the rows of the tree's arcs. A word's state is
// its head, or in a labelled tree head · relations + relation.
#include <set>
#include <ssvm/plugin.hpp>
#include <utility>

#include "relations.hpp"

namespace {

using dependency::Relations;
using dependency::Sentence;

constexpr std::array options{
    ssvm::Option{"projective", SSVM_TEXT, "false", "whether outputs may have no crossing arcs", "false true"},
    ssvm::Option{"labelled", SSVM_TEXT, "false", "whether arcs have relations", "false true"}};
constexpr std::array metrics{ssvm::Metric{"las", 1, 0}, ssvm::Metric{"uas", 1, 0}};
constexpr std::size_t longest_sentence = 500;

/// As a word's label gives it: HEAD, or HEAD:DEPREL.
struct Arc {
  Arc(const ssvm::Example& x, std::size_t line) {
    const std::string_view label = x.labels[line];
    const std::size_t colon = label.find(':');
    const double number = ssvm::to_number(label.substr(0, colon)).value_or(-1);
    if (number == std::floor(number) && number >= 0 && number <= static_cast<double>(x.lines))
      head = static_cast<std::int32_t>(number);
    if (colon != std::string_view::npos) relation = label.substr(colon + 1);
  }

  std::int32_t head = -1;  // if it is none of the sentence's
  std::string_view relation;
};

std::string_view without_subtype(std::string_view relation) { return relation.substr(0, relation.find(':')); }

void require_treebank(const ssvm::Example& x) {
  if (x.fields <= dependency::xpos_field) throw std::runtime_error("it needs a CoNLL-U file");
}

/// The first word that does not lead up to the one root, or the number of words.
std::size_t first_fault(ssvm::ConstOutput heads) {
  const std::size_t root = std::ranges::find(heads, 0) - heads.begin();
  for (std::size_t word = 0; word < heads.size(); ++word) {
    std::size_t top = word;
    for (std::size_t steps = heads.size(); heads[top] != 0 && steps > 0; --steps) top = heads[top] - 1;
    if (top != root) return word;
  }
  return heads.size();
}

bool has_crossing_arcs(ssvm::ConstOutput heads) {
  for (std::int32_t word = 1; std::cmp_less_equal(word, heads.size()); ++word) {
    const auto [left, right] = std::minmax(word, heads[word - 1]);
    for (std::int32_t inner = left + 1; inner < right; ++inner) {
      if (heads[inner - 1] < left || heads[inner - 1] > right) return true;
    }
  }
  return false;
}

class Dependency {
 public:
  static constexpr ssvm::About about{.name = "dependency",
                                     .help = "a head, and perhaps a relation, for each word of a CoNLL-U sentence",
                                     .options = options,
                                     .suits = SSVM_TREES};

  static ssvm::Fitted fit(const ssvm::Options& given, std::span<const ssvm::Example> examples) {
    if (given.text("labelled") != "true") return {};
    ssvm::Labels relations;
    std::set<std::uint64_t> features;
    for (const ssvm::Example& x : examples) {
      require_treebank(x);
      const Sentence sentence(x);
      for (std::size_t line = 0; line < x.lines; ++line) {
        const Arc arc(x, line);
        if (arc.head < 0 || arc.relation.empty()) continue;
        relations.add(arc.relation);
        Relations::each_feature(sentence, arc.head, line + 1, [&](std::uint64_t id) { features.insert(id); });
      }
    }
    if (relations.size() == 0) throw std::runtime_error("features.labelled is set, and no word has a relation");
    std::string state;
    for (const std::uint64_t id : features) state += std::to_string(id) + '\n';
    return {relations.sorted(), state};
  }

  explicit Dependency(const ssvm::Setup& setup)
      : is_projective_(setup.options.text("projective") == "true"),
        is_labelled_(setup.labels.size() > 0),
        names_(setup.labels),
        per_head_(std::max<std::int32_t>(static_cast<std::int32_t>(names_.size()), 1)),
        relations_(setup) {}

  ssvm::Layout layout() const {
    const std::span own = std::span(metrics).subspan(is_labelled_ ? 0 : 1);
    return {.structure = is_projective_ ? "projective-tree" : "dependency-tree",
            .input = {"arc", 1},
            .constant = {"relation", names_.size(), relations_.rows()},
            .metric_count = own.size(),
            .metrics = own.data()};
  }

  ssvm::Shape shape(const ssvm::Example& x) const { return {.parts = x.lines, .states = (x.lines + 1) * per_head_}; }

  static void rows(const ssvm::Example& x, const ssvm::Sink& sink) {
    require_treebank(x);
    if (x.lines > longest_sentence)
      throw std::runtime_error("the sentence is longer than the limit of " + std::to_string(longest_sentence) +
                               " words");
    const Sentence sentence(x);
    std::vector<std::uint64_t> ids;
    std::vector<double> ones;
    for (std::size_t word = 1; word <= x.lines; ++word) {
      for (std::size_t head = 0; head <= x.lines; ++head) {
        ids.clear();
        if (head != word) sentence.arc_features(head, word, ids);
        ones.resize(ids.size(), 1);
        sink.row(ids, ones);
      }
    }
  }

  void truth(const ssvm::Case& task, ssvm::Output y) const {
    for (std::size_t word = 0; word < task.parts; ++word) {
      y[word] = Arc(task.example, word).head;
      if (y[word] < 0) throw ssvm::BadLine(word, "HEAD is neither 0 nor a word of the sentence");
    }
    if (const std::size_t word = first_fault(y); word < y.size()) {
      throw ssvm::BadLine(word,
                          "the heads do not form a tree with one root: this word is under a cycle or a second root");
    }
    if (!is_labelled_) return;
    for (std::size_t word = 0; word < task.parts; ++word) {
      const std::int32_t relation = names_.find(Arc(task.example, word).relation);
      y[word] = relation == SSVM_UNSEEN ? SSVM_UNSEEN : y[word] * per_head_ + relation;
    }
  }

  void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) const {
    for (std::size_t word = 0; word < y.size(); ++word) psi.input(word * (task.parts + 1) + y[word] / per_head_, 0);
    if (!is_labelled_) return;
    const Sentence sentence(task.example);
    for (std::size_t word = 0; word < y.size(); ++word)
      relations_.add_terms(sentence, y[word] / per_head_, word + 1, y[word] % per_head_, psi);
  }

  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    const std::size_t heads = phi.parts + 1;
    for (std::size_t word = 0; word < phi.parts; ++word) {
      for (std::size_t head = 0; head < heads; ++head)
        std::fill_n(&phi.unary(word, head * per_head_), per_head_, theta.input(word * heads + head, 0));
    }
    if (is_labelled_) relations_.add_scores(Sentence(phi.example), theta.constant, phi);
  }

  bool allows(const ssvm::Case& /*task*/, ssvm::ConstOutput y) const {
    if (!is_labelled_) return is_tree(y);
    std::vector<std::int32_t> heads;
    for (const std::int32_t state : y) heads.push_back(state / per_head_);
    return is_tree(heads);
  }

  const char* remark(const ssvm::Case& task) const {
    if (std::ranges::count(task.truth, SSVM_UNSEEN) > 0 || allows(task, task.truth)) return nullptr;
    return "the true tree has crossing arcs; it is kept as the truth, though no prediction can match it";
  }

  void spell(const ssvm::Case& /*task*/, ssvm::ConstOutput y, const ssvm::Sink& sink) const {
    for (const std::int32_t state : y) {
      const std::string head = std::to_string(state / per_head_);
      sink.text(is_labelled_ ? head + ':' + names_[state % per_head_] : head);
    }
  }

  /// As in the CoNLL 2018 shared task, every word counts, and the subtypes of relations do not.
  void measure(const ssvm::Case& task, const ssvm::Scores& /*theta*/, ssvm::ConstOutput y, ssvm::Ratio* ratios) const {
    ssvm::Ratio attached{0, static_cast<double>(y.size())};
    ssvm::Ratio labelled = attached;
    for (std::size_t word = 0; word < y.size(); ++word) {
      const Arc truth(task.example, word);
      if (y[word] / per_head_ != truth.head) continue;
      ++attached.numerator;
      if (is_labelled_ && without_subtype(names_[y[word] % per_head_]) == without_subtype(truth.relation))
        ++labelled.numerator;
    }
    if (is_labelled_) ratios[0] = labelled;
    ratios[is_labelled_ ? 1 : 0] = attached;
  }

 private:
  bool is_tree(ssvm::ConstOutput heads) const {
    return first_fault(heads) == heads.size() && !(is_projective_ && has_crossing_arcs(heads));
  }

  bool is_projective_, is_labelled_;
  ssvm::Labels names_;
  std::int32_t per_head_;  // states
  Relations relations_;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Dependency>())
