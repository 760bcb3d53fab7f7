// The multiclass tutorial as the four classic callbacks.
#include <ssvm/classic.hpp>

struct Tutorial {
  static constexpr ssvm::About about{.name = "tutorial", .help = "winner takes all, by hand", .single_lines = true};

  explicit Tutorial(const ssvm::ClassicSetup& setup)
      : classes(static_cast<int>(setup.labels.size())), features(setup.features) {}
  std::size_t dimension() const { return classes * features; }

  // +x/2 in the block of class y, and -x/2 in the others.
  template <class Add>
  void psi(const ssvm::Example& x, ssvm::ConstOutput y, Add add) const {
    for (int k = 0; k < classes; ++k) {
      for (std::size_t i = x.rows.start[0]; i < x.rows.start[1]; ++i)
        add(k * features + x.rows.column[i], (k == y[0] ? 0.5 : -0.5) * x.rows.value[i]);
    }
  }

  static double loss(ssvm::ConstOutput truth, ssvm::ConstOutput y) { return truth[0] != y[0] ? 1 : 0; }

  void most_violated_slack(const ssvm::Example& x, ssvm::ConstOutput truth, ssvm::WeightVector w,
                           ssvm::Output y) const {
    y[0] = best_class([&](int k) { return loss(truth, std::array{k}) * (1 + score(x, k, w) - score(x, truth[0], w)); });
  }

  void predict(const ssvm::Example& x, ssvm::WeightVector w, ssvm::Output y) const {
    y[0] = best_class([&](int k) { return score(x, k, w); });
  }

  double score(const ssvm::Example& x, int k, ssvm::WeightVector w) const {
    double sum = 0;
    psi(x, std::array{k}, [&](std::size_t index, double value) { sum += w[index] * value; });
    return sum;
  }

  template <class Value>
  int best_class(const Value& value) const {
    int best = 0;
    for (int k = 1; k < classes; ++k) best = value(k) > value(best) ? k : best;
    return best;
  }

  int classes;
  std::size_t features;
};

SSVM_EXPORT_CLASSIC(Tutorial)
