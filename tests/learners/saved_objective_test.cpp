// A saved kernel model's objective, from the arrays that docs/results.md names, by plain sums in long double.
#include <cmath>

#include "harness/harness.hpp"
#include "store/hdf5.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

using Extended = long double;
using Triple = std::array<double, 3>;
constexpr std::size_t classes = 3;
constexpr Extended gamma = 0.5;
constexpr Extended c = 2;

Extended kernel_value(const std::string& kernel, const double* a, const double* b) {
  Extended product = 0;
  Extended distance = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    product += Extended{a[k]} * b[k];
    distance += (Extended{a[k]} - b[k]) * (Extended{a[k]} - b[k]);
  }
  return kernel == "rbf" ? std::exp(-gamma * distance) : std::pow(gamma * product + 1, 2);
}

struct SavedModel {
  explicit SavedModel(const std::string& path) {
    h5::read_file(path, "trial", [&](const h5::Group& root) {
      about = root.attributes();
      vectors = root.open("model").read<double>("support_vectors");
      coefficients = root.open("model").read<double>("dual_coef");
      intercept = root.open("model").read<double>("intercept");
    });
  }

  std::size_t count() const { return vectors.size() / 3; }

  Extended score(const std::string& kernel, std::size_t column, const double* x) const {
    Extended sum = 0;
    for (std::size_t j = 0; j < count(); ++j) {
      sum += coefficients[column * count() + j] * kernel_value(kernel, &vectors[3 * j], x);
    }
    return sum;
  }

  Extended squared_norm(const std::string& kernel, std::size_t column) const {
    Extended sum = 0;
    for (std::size_t j = 0; j < count(); ++j) {
      sum += coefficients[column * count() + j] * score(kernel, column, &vectors[3 * j]);
    }
    return sum;
  }

  Settings about;
  std::vector<double> vectors, coefficients, intercept;
};

/// Crammer and Singer's objective with a regularized intercept, or with one column the binary SVM's with a free one.
Extended objective_of(const SavedModel& model, const std::string& kernel, const std::vector<Triple>& points) {
  const std::size_t columns = model.intercept.size();
  Extended objective = 0;
  for (std::size_t column = 0; column < columns; ++column) {
    const Extended penalised = columns > 1 ? model.intercept[column] : 0;
    objective += (model.squared_norm(kernel, column) + penalised * penalised) / 2;
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto score = [&](std::size_t k) { return model.score(kernel, k, points[i].data()) + model.intercept[k]; };
    Extended slack = columns == 1 ? std::max<Extended>(0, 1 - (i % 2 == 1 ? score(0) : -score(0))) : 0;
    for (std::size_t k = 0; columns > 1 && k < columns; ++k) {
      if (k != i % classes) slack = std::max(slack, 1 + score(k) - score(i % classes));
    }
    objective += c * slack;
  }
  return objective;
}

TEST(SavedKernelModel, HasTheObjectiveThatItClaims) {
  const Scratch scratch;
  for (const auto& [kernel, offset] : {std::pair<std::string, double>("rbf", 0),
                                       {"rbf", 1.7e9},
                                       {"polynomial", 0},
                                       {"polynomial", 30},
                                       {"polynomial", 1e4}}) {
    for (const std::string solver : {"n-slack", "one-slack", "smo"}) {
      SCOPED_TRACE(fmt::format("{} {} {}", kernel, offset, solver));
      Random random(5);
      std::vector<Triple> points;
      std::string data;
      for (std::size_t i = 0; i < 30; ++i) {
        const std::size_t label = i % (solver == "smo" ? 2 : classes);
        const double day = offset * static_cast<double>(1 + random.below(2));
        points.push_back({random.normal() + static_cast<double>(label), random.normal(), day + random.normal()});
        data += fmt::format("{} 1:{} 2:{} 3:{}\n", label, points[i][0], points[i][1], points[i][2]);
      }
      scratch.write("d.txt", data);
      // The bounds must hold after any number of passes, and one-slack's are slow where it cannot converge.
      const bool is_ill_conditioned = kernel == "polynomial" && offset > 0;
      const int passes = is_ill_conditioned && solver == "one-slack" ? 100 : 2000;
      scratch.ok(
          fmt::format("ssvm train d.txt -o m.h5 --set objective.c=2 --set kernel.gamma=0.5 --set kernel.degree=2 "
                      "--set solver.max_passes={} --set kernel.name={} --set solver.name={}",
                      passes, kernel, solver));
      const SavedModel model(scratch / "m.h5");
      const auto objective = static_cast<double>(objective_of(model, kernel, points));
      const double primal = model.about.number("primal");
      EXPECT_LE(model.about.number("dual"), objective);
      EXPECT_GE(primal, objective * (1 - 1e-12));
      if (is_ill_conditioned) continue;
      EXPECT_EQ(model.about.text("status"), "converged");
      EXPECT_NEAR(primal, objective, 1e-10 * objective);
    }
  }
}

}  // namespace
}  // namespace ssvm::test
