// Tries every output, so it serves any loss and both rescalings.
#include <algorithm>
#include <cmath>
#include <ssvm/plugin.hpp>

#include "log_sums.hpp"

namespace {

constexpr unsigned forms = SSVM_PER_PART | SSVM_BY_MISTAKES | SSVM_ANY_LOSS;

struct Enumerate {
  static constexpr ssvm::About about{.name = "enumerate",
                                     .help = "tries every output; up to 2^20 of them",
                                     .structures = "choice chain graph label-set interval",
                                     .margin_forms = forms,
                                     .slack_forms = forms};

  static double effort(const ssvm::Shape& shape) {
    const double outputs = std::pow(shape.states, shape.parts);
    return outputs > 0x1p20 ? HUGE_VAL : outputs * static_cast<double>(shape.parts + shape.edge_count);
  }

  static void argmax(const ssvm::Potentials& phi, ssvm::Output y) {
    maximise(phi, y, [](ssvm::ConstOutput /*candidate*/, double score) { return score; });
  }

  static void most_violated(const ssvm::Potentials& phi, const ssvm::Violation& violation, ssvm::Output y) {
    const ssvm::Table losses(violation.table);
    const auto search = [&](const auto& loss) {
      maximise(phi, y, [&](ssvm::ConstOutput candidate, double score) { return violation(loss(candidate), score); });
    };
    if (violation.form == SSVM_BY_MISTAKES) {
      search([&](ssvm::ConstOutput candidate) { return losses(0, phi.mistakes(candidate)); });
    } else if (violation.form == SSVM_PER_PART) {
      search([&](ssvm::ConstOutput candidate) {
        double sum = 0;
        for (std::size_t part = 0; part < candidate.size(); ++part) sum += losses(part, candidate[part]);
        return sum;
      });
    } else {
      search([&](ssvm::ConstOutput candidate) { return violation.loss_of(candidate); });
    }
  }

  static double marginals(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    if (phi.edge_count == 0) return independent_marginals(phi, p);
    if (std::isinf(effort(phi))) throw std::runtime_error("the example has too many outputs");
    std::vector<std::int32_t> candidate(phi.parts);
    std::vector<double> scores{phi.score(candidate)};
    while (advance(candidate, phi.states)) scores.push_back(phi.score(candidate));
    const auto score_of = [&](std::size_t i) { return scores[i]; };
    divide_among(1, scores.size(), score_of, [&](std::size_t /*i*/, double probability) {
      add_output(candidate, probability, p);
      advance(candidate, phi.states);
    });
    return log_sum_of(scores.size(), score_of);
  }

  template <class Value>
  static void maximise(const ssvm::Potentials& phi, ssvm::Output y, const Value& value_of) {
    double best = -HUGE_VAL;
    const auto states = static_cast<std::int32_t>(phi.states);
    if (phi.parts == 1) {
      std::int32_t best_state = 0;
      for (std::int32_t state = 0; state < states; ++state) {
        const std::array candidate{state};
        const double value = value_of(candidate, phi.unary(0, state));
        best_state = value > best ? state : best_state;
        best = std::max(best, value);
      }
      y[0] = best_state;
      return;
    }
    if (std::isinf(effort(phi))) throw std::runtime_error("the example has too many outputs");
    thread_local std::vector<std::int32_t> candidate;
    candidate.assign(phi.parts, 0);
    do {
      if (const double value = value_of(candidate, phi.score(candidate)); value > best) {
        best = value;
        std::ranges::copy(candidate, y.begin());
      }
    } while (advance(candidate, states));
  }

  /// Counts on like an odometer. Returns false after the last output.
  static bool advance(std::vector<std::int32_t>& candidate, std::size_t states) {
    for (std::int32_t& state : candidate) {
      if (++state < static_cast<std::int32_t>(states)) return true;
      state = 0;
    }
    return false;
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Enumerate>())
