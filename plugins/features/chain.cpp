// Ψ(x, y) puts each position's row in the block of its label, and counts the transitions.
#include "chunk_metrics.hpp"

namespace {

namespace chunks = ssvm::chunks;

constexpr std::array options{
    ssvm::Option{"transitions", SSVM_TEXT, "constant", "the weights of adjacent labels", "constant none"}};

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

class Chain {
 public:
  static constexpr ssvm::About about{.name = "chain",
                                     .help = "a label per position, and weights for label pairs",
                                     .options = options,
                                     .suits = SSVM_SEQUENCES};

  explicit Chain(const ssvm::Setup& setup)
      : labels_(setup.labels),
        has_transitions_(setup.options.text("transitions") != "none"),
        odd_tag_(odd_tag(labels_.names())) {
    if (odd_tag_) no_chunks_ = "there is no chunk_f1, since '" + *odd_tag_ + "' is no chunk tag such as B-NP or O";
  }

  ssvm::Layout layout() const {
    const std::size_t count = labels_.size();
    return {.structure = "chain",
            .input = {"unary", count},
            .constant = {"transition", count, count},
            .metric_count = chunks::are_tags(labels_.names()) ? chunk_metrics.size() : 0,
            .metrics = chunk_metrics.data()};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    return {.parts = x.lines, .states = labels_.size(), .edge_count = x.lines - 1};
  }

  void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) const {
    for (std::size_t t = 0; t < y.size(); ++t) psi.input(t, y[t]);
    for (std::size_t t = 1; has_transitions_ && t < y.size(); ++t) psi.constant(y[t - 1], y[t]);
  }

  void measure(const ssvm::Case& task, const ssvm::Scores& /*theta*/, ssvm::ConstOutput y, ssvm::Ratio* ratios) const {
    std::vector<std::string_view> tags;
    for (const std::int32_t label : y) tags.emplace_back(labels_[label]);
    measure_chunks(task.example, chunks::find(tags), ratios);
  }

  const char* remark(const ssvm::Case& task) const {
    const std::span labels(task.example.labels, task.example.lines);
    return odd_tag_ && std::ranges::count(labels, *odd_tag_) > 0 ? no_chunks_.c_str() : nullptr;
  }

 private:
  ssvm::Labels labels_;
  bool has_transitions_;
  std::optional<std::string> odd_tag_;
  std::string no_chunks_;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Chain>())
