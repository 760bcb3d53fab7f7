// Ψ(x, y) puts each position's row in the block of its label, and counts the transitions, or puts each transition's
// own row in the block of its two labels. Where the labels are chunk tags, only sequences that obey their scheme are
// outputs; the fitted state names it. The second order also counts triples of labels.
#include <ssvm/scheme.hpp>

#include "hidden.hpp"
#include "second_order.hpp"

namespace {

namespace chunks = ssvm::chunks;
using chunks::Scheme;

constexpr std::array options{
    ssvm::Option{"transitions", SSVM_TEXT, "constant", "the weights of adjacent labels", "constant input none"},
    ssvm::Option{"order", SSVM_TEXT, "1", "how many earlier labels a transition depends on", "1 2"},
    ssvm::Option{"scheme", SSVM_TEXT, "auto", "whether outputs obey the scheme of chunk tags", "auto none"},
    hidden_option};

bool is_all_known(const ssvm::Example& x) {
  return std::ranges::count(std::span(x.labels, x.lines), ssvm::unknown_label) == 0;
}

/// A label that keeps the others from being a scheme of chunk tags, if they look like one.
std::optional<std::string> odd_tag(const std::vector<std::string>& labels) {
  const auto hints_at_chunks = [](const std::string& label) {
    return label == "O" || (label.size() > 1 && chunks::parse(label));
  };
  const auto is_letter = [](const std::string& label) { return label.size() == 1; };
  const auto odd = std::ranges::find_if(labels, [](const std::string& label) { return !chunks::parse(label); });
  if (odd == labels.end() || std::ranges::none_of(labels, hints_at_chunks)) return std::nullopt;
  constexpr std::size_t most_bare_tags = 6;
  const bool is_alphabet = labels.size() > most_bare_tags && std::ranges::all_of(labels, is_letter);
  return is_alphabet ? std::nullopt : std::optional(*odd);
}

/// The scheme of the tags and the labels that mending adds, unless the tags follow none that is known.
ssvm::Fitted with_scheme(ssvm::Labels labels, std::span<const ssvm::Example> examples) {
  const Scheme scheme = Scheme::of(examples, labels.names());
  const ssvm::Labels given = labels;
  std::size_t chunk_count = 0;
  std::size_t strays = 0;
  for (const ssvm::Example& x : examples) {
    if (!is_all_known(x)) continue;
    const std::vector<std::string> tags = scheme.mended(x);
    for (const chunks::Chunk& chunk : chunks::find(tags)) {
      ++chunk_count;
      if (!std::equal(&tags[chunk.first], &tags[chunk.last] + 1, x.labels + chunk.first)) ++strays;
    }
    for (const std::string& tag : tags) labels.add(tag);
  }
  // A letter that the file never uses shows another scheme, such as one with E and no S.
  const auto letter_of = [](const std::string& tag) { return chunks::parse(tag).value_or(chunks::Tag{}).letter; };
  const auto has_known_letter = [&](const std::string& tag) {
    return std::ranges::count(given.names(), letter_of(tag), letter_of) > 0;
  };
  if (2 * strays > chunk_count || !std::ranges::all_of(labels.names(), has_known_letter)) return {given};
  return {labels.sorted(), scheme.text()};
}

class Chain {
 public:
  static constexpr ssvm::About about{.name = "chain",
                                     .help = "a label per position, and weights for label pairs",
                                     .options = options,
                                     .suits = SSVM_SEQUENCES};

  static ssvm::Fitted fit(const ssvm::Options& given, std::span<const ssvm::Example> examples) {
    const ssvm::Labels labels = ssvm::labels_of(examples, true);
    return given.text("scheme") == "auto" && chunks::are_tags(labels.names()) ? with_scheme(labels, examples)
                                                                              : ssvm::Fitted{labels};
  }

  explicit Chain(const ssvm::Setup& setup)
      : labels_(setup.labels),
        hidden_(hidden_states(setup.options)),
        states_(labels_.size() * hidden_),
        has_constant_transitions_(setup.options.text("transitions") == "constant"),
        has_input_transitions_(setup.options.text("transitions") == "input"),
        is_second_order_(setup.options.text("order") == "2"),
        odd_tag_(odd_tag(labels_.names())) {
    if (is_second_order_ && !has_constant_transitions_)
      throw std::runtime_error("features.order = 2 needs constant transitions, which in a template are a bare B");
    if (odd_tag_) no_chunks_ = "there is no chunk_f1, since '" + *odd_tag_ + "' is no chunk tag such as B-NP or O";
    if (setup.state.empty()) return;
    const Scheme& scheme = scheme_.emplace(Scheme::parse(setup.state));
    const auto tag_of = [&](std::size_t state) {
      return state < states_ ? labels_[state / hidden_] : std::string_view();
    };
    for (std::size_t a = 0; a <= states_; ++a) {
      for (std::size_t b = 0; b <= states_; ++b)
        barriers_.push_back(scheme.allows(tag_of(a), tag_of(b)) ? 0 : ssvm::forbidden);
    }
  }

  ssvm::Layout layout() const {
    const unsigned sharing = has_input_transitions_ ? 0U : unsigned{SSVM_SHARED_PAIRS};
    const unsigned skipping = scheme_ ? 0U : unsigned{SSVM_SKIP_POTENTIALS};
    const unsigned order = is_second_order_ ? unsigned{SSVM_HIGHER_ORDER} : 0U;
    const std::size_t transition_rows = is_second_order_ ? second_order::rows(states_) : states_;
    return {.structure = is_second_order_ ? "second-order-chain" : "chain",
            .input = {"unary", states_},
            .edge = {"pairwise", has_input_transitions_ ? states_ * states_ : 0},
            .constant = {"transition", has_input_transitions_ ? 0 : states_, transition_rows},
            .flags = sharing | skipping | order | hidden_flag(hidden_)};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    if (has_input_transitions_ && x.edge_count + 1 != x.lines)
      throw std::runtime_error("transitions from the input need a template whose B line has a macro");
    return {.parts = x.lines, .states = states_, .edge_count = x.lines - 1};
  }

  void truth(const ssvm::Case& task, ssvm::Output y) const {
    const bool mends = scheme_ && is_all_known(task.example);
    const std::vector<std::string> mended = mends ? scheme_->mended(task.example) : std::vector<std::string>();
    for (std::size_t t = 0; t < y.size(); ++t) {
      const std::string_view label = task.example.labels[t];
      if (label.empty()) throw ssvm::BadLine(t, "the line has no label");
      y[t] = labels_.find_if_known(mends && chunks::parse(label) ? mended[t] : label);
    }
    if (scheme_ && !mends) forget_stray_tags(y);
  }

  void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) const {
    for (std::size_t t = 0; t < y.size(); ++t) psi.input(t, y[t]);
    if (has_constant_transitions_) {
      for (std::size_t t = 1; t < y.size(); ++t) psi.constant(y[t - 1], y[t]);
    }
    if (is_second_order_) {
      for (std::size_t t = 2; t < y.size(); ++t) psi.constant(second_order::row_of(y[t - 2], y[t - 1], states_), y[t]);
    }
    if (has_input_transitions_) {
      for (std::size_t t = 1; t < y.size(); ++t) psi.edge(t - 1, y[t - 1] * states_ + y[t]);
    }
  }

  void expected_terms(const ssvm::Case& /*task*/, const ssvm::Marginal& marginal, ssvm::Terms psi) const {
    const auto [is_edge, index, state, other, probability] = marginal;
    if (is_edge == 0) return psi.input(index, state, probability);
    if (has_constant_transitions_) psi.constant(state, other, probability);
    if (has_input_transitions_) psi.edge(index, state * states_ + other, probability);
  }

  /// Only under a scheme.
  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    const std::size_t count = states_;
    std::copy_n(theta.input.data, phi.parts * theta.input.stride, phi.unary.data);
    for (std::size_t e = 0; e < (has_input_transitions_ ? phi.edge_count : 1); ++e) {
      const ssvm::Table weights = has_input_transitions_ ? ssvm::Table({theta.edge.row(e), count}) : theta.constant;
      const ssvm::Table pairs = phi.pairs(e);
      for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = 0; b < count; ++b) pairs(a, b) = weights(a, b) + barrier(a, b);
      }
    }
    for (std::size_t a = 0; a < count; ++a) {
      phi.unary(0, a) += barrier(count, a);
      phi.unary(phi.parts - 1, a) += barrier(a, count);
    }
  }

  bool allows(const ssvm::Case& /*task*/, ssvm::ConstOutput y) const {
    if (!scheme_) return true;
    double sum = barrier(states_, y.front()) + barrier(y.back(), states_);
    for (std::size_t t = 1; t < y.size(); ++t) sum += barrier(y[t - 1], y[t]);
    return sum == 0;
  }

  const char* remark(const ssvm::Case& task) const {
    const std::span labels(task.example.labels, task.example.lines);
    if (std::ranges::count(task.truth, SSVM_UNKNOWN) > std::ranges::count(labels, ssvm::unknown_label))
      return "beside its unknown tags, the sentence has some that break their scheme, and count as unknown too";
    if (scheme_ && is_all_known(task.example) && !std::ranges::equal(scheme_->mended(task.example), labels))
      return "the sentence's tags break their scheme, and are read as conlleval reads them";
    return odd_tag_ && std::ranges::count(labels, *odd_tag_) > 0 ? no_chunks_.c_str() : nullptr;
  }

 private:
  /// 0 or −∞. One more state stands for the ends of the sentence.
  double barrier(std::size_t a, std::size_t b) const { return barriers_[a * (states_ + 1) + b]; }

  /// Beside an unknown tag, nobody can say which chunks were meant. So a tag that no output can reach is unknown too.
  void forget_stray_tags(ssvm::Output y) const {
    std::vector<std::size_t> reached{states_};
    for (std::size_t t = 0; t < y.size(); ++t) {
      std::vector<std::size_t> next;
      for (std::size_t b = 0; b < states_; b += hidden_) {
        const bool follows = std::ranges::any_of(reached, [&](std::size_t a) { return barrier(a, b) == 0; });
        if (follows && (t + 1 < y.size() || barrier(b, states_) == 0)) next.push_back(b);
      }
      if (y[t] >= 0 && std::ranges::count(next, y[t] * hidden_) == 0) y[t] = SSVM_UNKNOWN;
      reached = y[t] >= 0 ? std::vector{y[t] * hidden_} : next;
    }
  }

  ssvm::Labels labels_;
  std::size_t hidden_, states_;
  bool has_constant_transitions_, has_input_transitions_, is_second_order_;
  std::optional<std::string> odd_tag_;
  std::string no_chunks_;
  std::optional<Scheme> scheme_;
  std::vector<double> barriers_;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Chain>())
