// A whole structure as the four callbacks of SVM-struct, with no score tables to think about:
//
//     struct Mine {
//       static constexpr ssvm::About about{.name = "mine"};
//       explicit Mine(const ssvm::ClassicSetup& setup);
//       std::size_t dimension() const;
//       void psi(const ssvm::Example& x, ssvm::ConstOutput y, ssvm::Psi add) const;
//       double loss(ssvm::ConstOutput truth, ssvm::ConstOutput y) const;
//       void predict(const ssvm::Example& x, ssvm::WeightVector w, ssvm::Output y) const;
//       // One or both, with the parameters (const Example& x, ConstOutput truth, WeightVector w, Output y):
//       void most_violated_margin(...) const;
//       void most_violated_slack(...) const;
//     };
//     SSVM_EXPORT_CLASSIC(Mine)
//
// An output is one label index for each line. The class becomes a features, a loss and an oracle plugin
// of one name. The host sees no input rows, so there are no kernels and no intercept.
#pragma once

#include <ssvm/plugin.hpp>

namespace ssvm {

using WeightVector = std::span<const double>;

struct ClassicSetup {
  const Labels& labels;
  std::size_t features;  // columns of the examples' rows
};

/// add(index, value) adds to one entry of Ψ.
class Psi {
 public:
  explicit Psi(Terms terms) : terms_(terms) {}
  void operator()(std::size_t index, double value) { terms_.constant(0, index, value); }

 private:
  Terms terms_;
};

namespace detail {

template <class T>
struct Classic {
  static constexpr bool has_margin = requires { &T::most_violated_margin; };
  static constexpr bool has_slack = requires { &T::most_violated_slack; };
  static_assert(has_margin || has_slack, "define most_violated_margin, most_violated_slack or both");

  static constexpr About about{.name = T::about.name,
                               .help = T::about.help,
                               .version = T::about.version,
                               .structures = T::about.name,
                               .usual_loss = T::about.name,
                               .single_lines = T::about.single_lines,
                               .guarantee = T::about.guarantee,
                               .margin_forms = has_margin ? SSVM_ANY_LOSS : 0,
                               .slack_forms = has_slack ? SSVM_ANY_LOSS : 0,
                               .only_loss = T::about.name};

  static Fitted fit(const Options& /*options*/, std::span<const Example> examples) {
    return {labels_of(examples), std::to_string(examples.front().rows.width)};
  }

  explicit Classic(const Setup& setup)
      : labels(setup.labels),
        user(ClassicSetup{labels, static_cast<std::size_t>(to_number(setup.state).value_or(0))}) {}

  Layout layout() const {
    return {.structure = about.name, .constant = {"w", user.dimension(), 1}, .flags = SSVM_NO_POTENTIALS};
  }
  Shape shape(const Example& x) const { return {.parts = x.lines, .states = labels.size()}; }
  void terms(const Case& task, ConstOutput y, Terms psi) const { user.psi(task.example, y, Psi(psi)); }
  double value(const Case& task, ConstOutput y) const { return user.loss(task.truth, y); }
  void argmax(const Query& query, Output y) const { user.predict(query.example, weights(query), y); }

  void most_violated(const Query& query, const Violation& violation, Output y) const {
    if constexpr (has_margin) {
      if (violation.rescaling == SSVM_MARGIN) user.most_violated_margin(query.example, query.truth, weights(query), y);
    }
    if constexpr (has_slack) {
      if (violation.rescaling == SSVM_SLACK) user.most_violated_slack(query.example, query.truth, weights(query), y);
    }
  }

  WeightVector weights(const Query& query) const { return {query.theta.constant.data, user.dimension()}; }

  Labels labels;
  T user;
};

}  // namespace detail
}  // namespace ssvm

#define SSVM_EXPORT_CLASSIC(...)                                                                                      \
  SSVM_EXPORT(ssvm::features<ssvm::detail::Classic<__VA_ARGS__>>(), ssvm::loss<ssvm::detail::Classic<__VA_ARGS__>>(), \
              ssvm::oracle<ssvm::detail::Classic<__VA_ARGS__>>())
