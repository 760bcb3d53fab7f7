// Unlabelled dependency trees with one root, factored by arcs. A word is a part, and its state is its
// head: 0 for the root, or a word counted from 1. Each possible arc has a row of features, and Ψ is the
// sum of the rows of the tree's arcs.
#include <ssvm/plugin.hpp>
#include <utility>

#include "fnv.hpp"

namespace {

constexpr std::array options{
    ssvm::Option{"projective", SSVM_TEXT, "false", "whether outputs may have no crossing arcs", "false true"}};
constexpr std::array metrics{ssvm::Metric{"uas", 1, 0}};
constexpr std::size_t form_field = 0;
constexpr std::size_t upos_field = 2;
constexpr std::size_t xpos_field = 3;
constexpr std::size_t longest_sentence = 500;

/// The words and tags of a sentence, with the root at 0.
class Sentence {
 public:
  explicit Sentence(const ssvm::Example& x) : words_{hash_of("<root>")}, tags_(words_), fine_tags_(words_) {
    for (std::size_t line = 0; line < x.lines; ++line) {
      const auto field = [&](std::size_t number) { return hash_of(x.text[line * x.fields + number]); };
      words_.push_back(field(form_field));
      tags_.push_back(field(upos_field));
      fine_tags_.push_back(field(xpos_field) ^ tags_.back());
    }
  }

  /// The first-order templates of McDonald, Crammer and Pereira (2005), each joined with the arc's
  /// direction and some with its length too.
  void arc_features(std::size_t head, std::size_t word, std::vector<std::uint64_t>& ids) const {
    const auto [left, right] = std::minmax(head, word);
    const std::size_t length = right - left;
    const std::uint64_t direction = head < word ? 1 : 2;
    const std::uint64_t span = 3 * (length > 10 ? 7 : length > 5 ? 6 : length) + direction;
    std::uint64_t kind = 0;
    const auto add = [&](std::initializer_list<std::uint64_t> parts) {
      std::uint64_t id = ++kind;
      for (const std::uint64_t part : parts) id = extended(id, part);
      ids.push_back(id);
    };
    const std::uint64_t head_tag = tags_[head];
    const std::uint64_t word_tag = tags_[word];
    for (const std::uint64_t arc : {direction, span}) {
      add({arc, head_tag});
      add({arc, word_tag});
      add({arc, head_tag, word_tag});
      add({arc, fine_tags_[head], fine_tags_[word]});
      add({arc, words_[head], word_tag});
      add({arc, head_tag, words_[word]});
      add({arc, words_[head], words_[word]});
      add({arc, head_tag, tag(head + 1), word_tag});
      add({arc, head_tag, tag(head - 1), word_tag});
      add({arc, head_tag, tag(word + 1), word_tag});
      add({arc, head_tag, tag(word - 1), word_tag});
    }
    add({direction, words_[head]});
    add({direction, head_tag, word_tag, words_[word - 1]});
    for (const std::size_t beside_head : {head - 1, head + 1}) {
      for (const std::size_t beside_word : {word - 1, word + 1})
        add({direction, head_tag, tag(beside_head), word_tag, tag(beside_word)});
    }
    const std::uint64_t between_kind = kind;
    for (std::size_t between = left + 1; between < right; ++between) {
      kind = between_kind;
      const bool is_first = std::find(&tags_[left + 1], &tags_[between], tags_[between]) == &tags_[between];
      if (is_first) add({direction, head_tag, tags_[between], word_tag});
    }
  }

 private:
  std::uint64_t tag(std::size_t at) const { return at < tags_.size() ? tags_[at] : 0; }

  std::vector<std::uint64_t> words_, tags_, fine_tags_;
};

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

struct Dependency {
  static constexpr ssvm::About about{.name = "dependency",
                                     .help = "a head for each word of a CoNLL-U sentence",
                                     .options = options,
                                     .suits = SSVM_TREES};

  static ssvm::Fitted fit(const ssvm::Options& /*options*/, std::span<const ssvm::Example> /*examples*/) { return {}; }

  explicit Dependency(const ssvm::Setup& setup) : projective(setup.options.text("projective") == "true") {}

  ssvm::Layout layout() const {
    return {.structure = projective ? "projective-tree" : "dependency-tree",
            .input = {"arc", 1},
            .metric_count = metrics.size(),
            .metrics = metrics.data()};
  }

  static ssvm::Shape shape(const ssvm::Example& x) { return {.parts = x.lines, .states = x.lines + 1}; }

  static void rows(const ssvm::Example& x, const ssvm::Sink& sink) {
    if (x.fields <= xpos_field) throw std::runtime_error("it needs a CoNLL-U file");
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

  static void truth(const ssvm::Case& task, ssvm::Output y) {
    for (std::size_t word = 0; word < task.parts; ++word) {
      const double head = task.example.targets[word];
      if (head != std::floor(head) || head < 0 || head > static_cast<double>(task.parts)) {
        throw ssvm::BadLine(word, "HEAD is neither 0 nor a word of the sentence");
      }
      y[word] = static_cast<std::int32_t>(head);
    }
    if (const std::size_t word = first_fault(y); word < y.size()) {
      throw ssvm::BadLine(word,
                          "the heads do not form a tree with one root: this word is under a cycle or a second root");
    }
  }

  static void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) {
    for (std::size_t word = 0; word < y.size(); ++word) psi.input(word * task.states + y[word], 0);
  }

  static void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) {
    for (std::size_t word = 0; word < phi.parts; ++word)
      std::copy_n(theta.input.row(word * phi.states), phi.states, phi.unary.row(word));
  }

  bool allows(const ssvm::Case& /*task*/, ssvm::ConstOutput y) const {
    return first_fault(y) == y.size() && !(projective && has_crossing_arcs(y));
  }

  const char* remark(const ssvm::Case& task) const {
    return allows(task, task.truth)
               ? nullptr
               : "the true tree has crossing arcs; it is kept as the truth, though no prediction can match it";
  }

  static void spell(const ssvm::Case& /*task*/, ssvm::ConstOutput y, const ssvm::Sink& sink) {
    for (const std::int32_t head : y) sink.text(std::to_string(head));
  }

  static void measure(const ssvm::Case& task, const ssvm::Scores& /*theta*/, ssvm::ConstOutput y, ssvm::Ratio* ratios) {
    ratios[0] = {static_cast<double>(y.size() - task.mistakes(y)), static_cast<double>(y.size())};
  }

  bool projective;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Dependency>())
