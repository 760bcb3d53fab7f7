// Exact search over swapped pairs. In units of 1 / pairs, a swap adds 1 to the loss and takes its lead, score(i) −
// score(j), from the score. So margin rescaling swaps the leads below 1. Slack rescaling maximises k·(pairs − the sum
// of the k least leads), which has one peak, so it takes pairs by rising lead until the product falls.
#include <queue>
#include <utility>

#include "../features/graded.hpp"

namespace {

struct Sorting {
  static constexpr ssvm::About about{.name = "sorting",
                                     .help = "swaps the pairs of documents whose scores are too close",
                                     .structures = "graded-ranking",
                                     .margin_forms = SSVM_ANY_LOSS,
                                     .slack_forms = SSVM_ANY_LOSS,
                                     .only_loss = "swapped-pairs"};

  static double effort(const ssvm::Shape& shape) { return static_cast<double>(shape.parts); }
  static void argmax(const ssvm::Query& query, ssvm::Output y) { graded::swap_below(query.theta.input, 0, false, y); }

  static void most_violated(const ssvm::Query& query, const ssvm::Violation& violation, ssvm::Output y) {
    const ssvm::Table& scores = query.theta.input;
    graded::swap_below(scores, violation.rescaling == SSVM_MARGIN ? 1 : 0, true, y);
    if (violation.rescaling == SSVM_MARGIN) return;

    // The pairs with no lead are swapped already, and each document reaches one further at a time.
    const ssvm::Example& x = query.example;
    const graded::Swaps start(x, y);
    double swaps = start.share * start.pairs;
    double margin = start.pairs;
    std::vector<std::size_t> at_level(x.lines);
    for (std::size_t d = 0; d < x.lines; ++d) {
      margin += start.pairs * start.by_document[d] * scores(d, 0);
      at_level[y[2 * d]] = d;
    }
    using Step = std::pair<double, std::size_t>;  // a lead, and the document that has it
    std::priority_queue<Step, std::vector<Step>, std::greater<>> steps;
    const auto offer = [&](std::size_t d) {
      if (std::cmp_less(y[2 * d + 1], x.lines)) steps.emplace(scores(d, 0) - scores(at_level[y[2 * d + 1]], 0), d);
    };
    for (std::size_t d = 0; d < x.lines; ++d) offer(d);
    while (!steps.empty() && (swaps + 1) * (margin - steps.top().first) > swaps * margin) {
      const auto [lead, d] = steps.top();
      steps.pop();
      if (x.targets[at_level[y[2 * d + 1]]] < x.targets[d]) {
        ++swaps;
        margin -= lead;
      }
      ++y[2 * d + 1];
      offer(d);
    }
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Sorting>())
