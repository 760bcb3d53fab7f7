// An output is some of an example's lines, and Ψ is the sum of their rows. Under the f1 loss, with all the data as one
// example, that is the multivariate SVM of Joachims (2005). Other oracles make it a matching, a cover or the like.
#include <cmath>
#include <map>
#include <numeric>
#include <ssvm/plugin.hpp>

namespace {

constexpr std::array metrics{ssvm::Metric{"f1", 1, 0}, ssvm::Metric{"precision", 1, 0}, ssvm::Metric{"recall", 1, 0}};

struct Subset {
  static constexpr ssvm::About about{.name = "subset",
                                     .help = "the lines of an example that have the later of two labels"};

  explicit Subset(const ssvm::Setup& setup) : labels(setup.labels) {
    if (labels.size() != 2) throw std::runtime_error("there are " + std::to_string(labels.size()) + " labels, not 2");
  }

  static ssvm::Layout layout() {
    return {.input = {"unary", 1}, .flags = SSVM_ITEMS, .metric_count = metrics.size(), .metrics = metrics.data()};
  }
  static ssvm::Shape shape(const ssvm::Example& x) { return ssvm::item_shape(x.lines, x.lines); }

  void truth(const ssvm::Case& task, ssvm::ItemList& y) const {
    for (std::size_t line = 0; line < task.example.lines; ++line) {
      const std::int32_t label = labels.find(task.example.labels[line]);
      if (label == SSVM_UNSEEN) throw ssvm::BadLine(line, "the label is neither " + labels[0] + " nor " + labels[1]);
      if (label == 1) y.add(line);
    }
  }

  static void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) {
    for (const std::int32_t line : y) psi.input(line, 0);
  }

  void spell(const ssvm::Case& task, ssvm::ConstOutput y, const ssvm::Sink& sink) const {
    for (std::size_t line = 0; line < task.example.lines; ++line)
      sink.text(labels[std::ranges::binary_search(y, static_cast<std::int32_t>(line)) ? 1 : 0]);
  }

  static void measure(const ssvm::Case& task, const ssvm::Scores& /*theta*/, ssvm::ConstOutput y, ssvm::Ratio* ratios) {
    const auto is_true = [&](std::int32_t line) { return std::ranges::binary_search(task.truth, line); };
    const auto right = static_cast<double>(std::ranges::count_if(y, is_true));
    ratios[0] = {2 * right, static_cast<double>(y.size() + task.truth.size())};
    ratios[1] = {right, static_cast<double>(y.size())};
    ratios[2] = {right, static_cast<double>(task.truth.size())};
  }

  ssvm::Labels labels;
};

struct Threshold {
  static constexpr ssvm::About about{
      .name = "threshold", .help = "the items whose scores are positive", .structures = "subset"};

  static double effort(const ssvm::Shape& shape) { return static_cast<double>(shape.states); }

  static void argmax(const ssvm::Potentials& phi, ssvm::ItemList& y) {
    for (std::size_t item = 0; item < phi.states; ++item) {
      if (phi.item(item) > 0) y.add(item);
    }
  }

  /// Any other output flips some items of the best, each at the cost of its score's size. With the items in the order
  /// of that cost, each set of flips comes from one cheaper set, whose last flip has been moved on or followed by the
  /// next.
  static std::size_t best_outputs(const ssvm::Potentials& phi, ssvm::Output room) {
    const auto cost_of = [&](std::size_t item) { return std::abs(phi.item(item)); };
    std::vector<std::size_t> order(phi.states);
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t item) { return std::isinf(cost_of(item)); });
    std::ranges::stable_sort(order, {}, cost_of);

    using Flips = std::vector<std::size_t>;  // places in that order
    std::multimap<double, Flips> waiting{{0, {}}};
    const auto offer = [&](const Flips& flips) {
      double cost = 0;
      for (const std::size_t place : flips) cost += cost_of(order[place]);
      waiting.emplace(cost, flips);
    };
    std::size_t found = 0;
    for (; !waiting.empty() && (found + 1) * phi.parts <= room.size(); ++found) {
      Flips flips = std::move(waiting.extract(waiting.begin()).mapped());
      std::vector<bool> is_flipped(phi.states);
      for (const std::size_t place : flips) is_flipped[order[place]] = true;
      std::size_t slot = found * phi.parts;
      for (std::size_t item = 0; item < phi.states; ++item) {
        if ((phi.item(item) > 0) != is_flipped[item]) room[slot++] = static_cast<std::int32_t>(item);
      }
      const std::size_t next = flips.empty() ? 0 : flips.back() + 1;
      if (next == order.size()) continue;
      flips.push_back(next);
      offer(flips);
      if (flips.size() == 1) continue;
      flips.erase(flips.end() - 2);
      offer(flips);
    }
    return found;
  }
};

}  // namespace

SSVM_EXPORT(ssvm::features<Subset>(), ssvm::oracle<Threshold>())
