#include "../features/relevance.hpp"

namespace {

struct AveragePrecision {
  static constexpr ssvm::About about{
      .name = "average-precision", .help = "1 - average precision", .structures = "ranking"};

  static double value(const ssvm::Case& task, ssvm::ConstOutput y) {
    std::vector<double> irrelevant_above;
    for (std::size_t document = 0; document < y.size(); ++document) {
      if (relevance::is_relevant(task.example, document)) irrelevant_above.push_back(y[document]);
    }
    std::ranges::sort(irrelevant_above);
    double found = 0;
    double sum = 0;
    for (const double above : irrelevant_above) sum += above / (above + ++found);
    return sum / found;
  }

  static double of_scores(const ssvm::Case& task, const ssvm::Scores& theta) {
    return 1 - relevance::average_precision(task.example, theta.input);
  }
};

}  // namespace

SSVM_EXPORT(ssvm::loss<AveragePrecision>())
