// The sum over parts of cost(true label, predicted label), from a table whose header row names the
// predictions and whose first column names the truths.
#include <algorithm>
#include <cmath>
#include <ssvm/csv.hpp>
#include <ssvm/plugin.hpp>

namespace {

constexpr std::array options{
    ssvm::Option{"file", SSVM_FILE, nullptr, "CSV: a row per true label, a column per predicted label"}};

class CostMatrix {
 public:
  static constexpr ssvm::About about{.name = "cost-matrix",
                                     .help = "a cost for each pair of true and predicted label, summed over parts",
                                     .options = options,
                                     .structures = "choice chain second-order-chain graph"};

  explicit CostMatrix(const ssvm::Setup& setup)
      : labels_(setup.labels), path_(setup.options.text("file")), costs_(labels_.size() * labels_.size(), NAN) {
    const std::string_view text = setup.options.content("file");
    const char separator = ssvm::csv::separator_of(text);
    ssvm::csv::Record header;
    const std::size_t open_quote = ssvm::csv::parse(text, separator, [&](const ssvm::csv::Record& record) {
      const auto names_label = [&](const std::string& cell) { return labels_.find(cell) != SSVM_UNSEEN; };
      if (!header.cells.empty()) {
        read_row(header, record, separator);
      } else if (std::any_of(record.cells.begin() + 1, record.cells.end(), names_label)) {  // or else a title
        header = record;
      }
    });
    if (open_quote != 0) refuse(open_quote, "a quote is never closed");
    const auto missing = std::ranges::find_if(costs_, [](double cost) { return std::isnan(cost); });
    if (missing != costs_.end()) {
      const auto at = static_cast<std::size_t>(missing - costs_.begin());
      refuse(std::max<std::size_t>(header.line, 1), "there is no cost for the true label '" +
                                                        labels_[at / labels_.size()] + "' and the prediction '" +
                                                        labels_[at % labels_.size()] + "'");
    }
    worst_ = std::ranges::max(costs_);
  }

  double value(const ssvm::Case& task, ssvm::ConstOutput y) const {
    double sum = 0;
    for (std::size_t part = 0; part < task.parts; ++part) {
      sum += task.truth[part] == SSVM_UNSEEN ? worst_ : row(task.truth[part])[y[part]];
    }
    return sum;
  }

  void per_part(const ssvm::Case& task, std::size_t part, std::span<double> costs) const {
    std::copy_n(row(task.truth[part]), std::min(costs.size(), labels_.size()), costs.begin());
  }

 private:
  const double* row(std::size_t truth) const { return &costs_[truth * labels_.size()]; }

  [[noreturn]] void refuse(std::size_t line, const std::string& cause) const {
    throw std::runtime_error(path_ + ":" + std::to_string(line) + ": " + cause);
  }

  void read_row(const ssvm::csv::Record& header, const ssvm::csv::Record& record, char separator) {
    const std::int32_t truth = labels_.find(record.cells[0]);
    if (truth == SSVM_UNSEEN) return;
    if (record.cells.size() != header.cells.size()) {
      refuse(record.line, "the row has " + std::to_string(record.cells.size()) + " cells, and the header " +
                              std::to_string(header.cells.size()));
    }
    for (std::size_t column = 1; column < header.cells.size(); ++column) {
      const std::int32_t guess = labels_.find(header.cells[column]);
      if (guess == SSVM_UNSEEN) continue;
      const double cost = ssvm::csv::number(record.cells[column], separator).value_or(-1);
      double& entry = costs_[truth * labels_.size() + guess];
      if (cost < 0) refuse(record.line, "the cost '" + record.cells[column] + "' is not a number from 0 up");
      if (guess == truth && cost != 0) refuse(record.line, "predicting the true label must cost 0");
      if (!std::isnan(entry)) refuse(record.line, "the cost of predicting '" + labels_[guess] + "' is given twice");
      entry = cost;
    }
  }

  ssvm::Labels labels_;
  std::string path_;
  std::vector<double> costs_;
  double worst_ = 0;  // charged for a label that training never saw
};

}  // namespace

SSVM_EXPORT(ssvm::loss<CostMatrix>())
