// Half the number of edges between two classes in a taxonomy.
#include "../features/taxonomy_tree.hpp"

namespace {

class TreeLoss {
 public:
  static constexpr ssvm::About about{.name = "tree",
                                     .help = "half the distance between two classes in a taxonomy, summed over parts",
                                     .options = tree_options,
                                     .structures = "choice chain second-order-chain graph"};

  explicit TreeLoss(const ssvm::Setup& setup) : tree_(setup.options, false) {
    for (const std::string& label : setup.labels.names()) paths_.push_back(tree_.path_to(label));
    if (paths_.size() > most_tabled) return;
    for (const Path& truth : paths_) {
      for (const Path& guess : paths_) table_.push_back(distance(truth, guess));
    }
  }

  double value(const ssvm::Case& task, ssvm::ConstOutput y) const {
    double sum = 0;
    for (std::size_t part = 0; part < task.parts; ++part) {
      if (task.truth[part] != SSVM_UNSEEN) {
        sum += cost(task.truth[part], y[part]);
      } else {
        // A class that even the taxonomy lacks counts as one more child of the root.
        const char* const label = task.example.labels[part];
        sum += distance(tree_.has(label) ? tree_.path_to(label) : Path{SSVM_UNSEEN}, paths_[y[part]]);
      }
    }
    return sum;
  }

  void per_part(const ssvm::Case& task, std::size_t part, std::span<double> costs) const {
    for (std::size_t guess = 0; guess < costs.size(); ++guess) costs[guess] = cost(task.truth[part], guess);
  }

 private:
  using Path = std::vector<std::int32_t>;
  static constexpr std::size_t most_tabled = 2000;

  static double distance(const Path& a, const Path& b) {
    const auto shared =
        std::ranges::count_if(a, [&](std::int32_t node) { return std::ranges::binary_search(b, node); });
    return static_cast<double>(a.size() + b.size() - 2 * shared) / 2;
  }

  double cost(std::size_t truth, std::size_t guess) const {
    return table_.empty() ? distance(paths_[truth], paths_[guess]) : table_[truth * paths_.size() + guess];
  }

  TaxonomyTree tree_;
  std::vector<Path> paths_;
  std::vector<double> table_;
};

}  // namespace

SSVM_EXPORT(ssvm::loss<TreeLoss>())
