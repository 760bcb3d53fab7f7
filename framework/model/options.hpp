#pragma once

#include "data/scaling.hpp"
#include "host/plugin_record.hpp"
#include "learners/options.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

/// γ, where none is given, is 1 over this. The last two are scikit-learn's "scale" and "auto".
enum class GammaRule : std::uint8_t { sum_of_variances, features_times_variance, features };

struct FitOptions : LearnerOptions {
  bool is_precomputed() const { return kernel && lower_case(*kernel) == "precomputed"; }
  bool has_kernel_option(std::string_view name) const {
    return std::ranges::any_of(kernel_terms, [&](const PluginRecord& term) { return term.find(name) != nullptr; });
  }

  /// A plugin named "auto" is chosen to suit the data and the others. Its options that are not given take their
  /// defaults.
  PluginRecord features, loss, oracle;
  ssvm_rescaling rescaling = SSVM_MARGIN;
  std::optional<Scale> scale;
  std::optional<std::size_t> min_count;  // of the lines that must have a feature
  std::optional<bool> sublinear_tf;

  /// "linear", "precomputed", or the names of kernel plugins with + between them.
  std::optional<std::string> kernel;
  /// Those plugins with their options, once they have been chosen. kernel_function is then their sum.
  std::vector<PluginRecord> kernel_terms;
  std::optional<double> gamma;
  std::optional<double> bandwidth;  // h, in place of γ = 1/2h²
  double coef0 = 1;
  unsigned degree = 3;
  std::optional<GammaRule> default_gamma;

  std::size_t folds = 0;              // to cross-validate on
  std::size_t repeats = 1;            // of the folds
  std::optional<std::string> select;  // the metric that picks the best trial
  std::optional<bool> trace;          // whether the trace has that metric on the held-out sets
};

/// Options that do not fit the data, or each other.
struct OptionError : InputError {
  OptionError(std::vector<std::string> names, const std::string& cause)
      : InputError(cause), options(std::move(names)) {}

  std::vector<std::string> options;  // members of FitOptions, the likeliest culprit first
};

template <class... Args>
[[noreturn]] void reject(const std::vector<std::string>& options, fmt::format_string<Args...> cause, Args&&... args) {
  throw OptionError(options, fmt::format(cause, std::forward<Args>(args)...));
}

/// Runs `body`, and lays whatever it throws at the door of these options.
template <class Body>
decltype(auto) blaming(const std::vector<std::string>& options, const Body& body) {
  try {
    return body();
  } catch (const std::runtime_error& error) {
    throw OptionError(options, error.what());
  }
}

}  // namespace ssvm
