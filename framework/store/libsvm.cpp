// LIBSVM lists its support vectors class by class. A vector of class a has a coefficient for each other class, and the
// machine for a < b votes for a if its sum exceeds its rho.
#include "store/libsvm.hpp"

#include <fmt/ranges.h>

#include <climits>
#include <set>
#include <ssvm/labels.hpp>

#include "host/kernel_plugins.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

[[noreturn]] void refuse_export(const std::string& reason) {
  refuse("LIBSVM's format cannot hold this model: {}", reason);
}

std::string kernel_lines(const Model& model) {
  const auto& expansion = model.weights.expansion;
  if (!expansion || expansion->kernel.kind == Kernel::Kind::linear) return "kernel_type linear\n";
  if (expansion->kernel.kind == Kernel::Kind::precomputed) return "kernel_type precomputed\n";
  const std::string name = name_of_sum(model.kernel_terms);
  if (name != "rbf" && name != "polynomial")
    refuse_export(
        fmt::format("its kernel is {}, and the format has only linear, polynomial, rbf and precomputed", cite(name)));
  const auto line = [&](const char* option) {
    return fmt::format("{} {}\n", option, model.kernel_terms[0].find(option)->text);
  };
  if (name == "rbf") return "kernel_type rbf\n" + line("gamma");
  return "kernel_type polynomial\n" + line("degree") + line("gamma") + line("coef0");
}

std::vector<long> whole_labels(const std::vector<std::string>& labels) {
  std::vector<long> numbers;
  for (const std::string& label : labels) {
    const double number = to_number(label).value_or(NAN);
    if (number != std::floor(number) || std::abs(number) > INT_MAX)
      refuse_export(fmt::format("its label {} is not a whole number", cite(label)));
    numbers.push_back(static_cast<long>(number));
  }
  if (std::set(numbers.begin(), numbers.end()).size() < numbers.size())
    refuse_export("two of its labels are the same number");
  return numbers;
}

struct ExportedVector {
  std::size_t own_class;
  std::vector<double> coefficients;
  std::vector<Feature> features;
};

struct ExportedMachines {
  std::vector<ExportedVector> vectors;
  std::vector<double> intercepts;
};

/// Its features are still the model's columns.
ExportedMachines machines_of(const Weights& weights) {
  ExportedMachines machines;
  if (weights.pairs) {
    machines.intercepts = weights.pairs->intercepts;
  } else {
    machines.intercepts = {weights.intercept.rows > 0 ? weights.intercept(0, 0) : 0};
  }
  if (!weights.expansion) {
    ExportedVector& normal = machines.vectors.emplace_back(ExportedVector{0, {1}});
    for (std::size_t k = 0; k < weights.input.rows; ++k) normal.features.push_back({k, weights.input(k, 0)});
    return machines;
  }
  for (const RowView row : views_of(weights.expansion->support_vectors)) {
    const std::size_t j = machines.vectors.size();
    const std::size_t own_class =
        weights.pairs ? weights.pairs->class_of_vector[j] : static_cast<std::size_t>(weights.input(j, 0) < 0);
    ExportedVector& vector = machines.vectors.emplace_back(ExportedVector{own_class});
    for (std::size_t column = 0; column < weights.input.columns; ++column) {
      if (weights.pairs && column == own_class) continue;
      const bool is_own_pair = pair_number(own_class, column, weights.input.columns) == j;
      vector.coefficients.push_back(weights.has_linear_pairs() ? static_cast<double>(is_own_pair)
                                                               : weights.input(j, column));
    }
    for (std::size_t k = 0; k < row.size; ++k) vector.features.push_back({row.column[k], row.value[k]});
  }
  return machines;
}

/// A linear model has one vector for each machine, into which the scaling can be folded.
void undo_scaling(const Scaling& scaling, ExportedMachines& machines) {
  for (std::size_t m = 0; m < machines.vectors.size(); ++m) {
    for (auto& [column, weight] : machines.vectors[m].features) {
      weight *= scaling.factor[column];
      machines.intercepts[m] -= weight * scaling.shift[column];
    }
  }
}

std::string line_of(const ExportedVector& vector, const std::vector<std::uint64_t>& ids, bool is_precomputed) {
  std::string line = fmt::format("{}", fmt::join(vector.coefficients, " "));
  if (is_precomputed) return fmt::format("{} 0:{}\n", line, ids[vector.features.at(0).id]);
  for (const auto& [column, value] : vector.features) {
    if (value != 0) line += fmt::format(" {}:{}", ids[column], value);
  }
  return line + '\n';
}

void require_exportable(const StoredModel& model, const Registry& registry) {
  const auto is_for = [&](unsigned kind) { return model.features.name == registry.suited_to(kind).name; };
  const auto& expansion = model.weights.expansion;
  if (model.neighbours > 0 || (expansion && expansion->kernel.kind == Kernel::Kind::negative_distance))
    refuse_export("it compares distances, and is no SVM");
  if (expansion && expansion->kernel.kind == Kernel::Kind::linear && !model.weights.pairs)
    refuse_export("it compares stored points, and is no SVM");
  if (is_for(SSVM_CLASSES) && !model.weights.pairs)
    refuse_export(
        "it has a score for each class, and the format has a machine for each pair; train it with learner.name = "
        "one-vs-one");
  if (!model.weights.pairs && !is_for(SSVM_TWO_CLASSES) && !is_for(SSVM_NUMBERS))
    refuse_export(
        fmt::format("its features are {}, and the format has only classes and regression", cite(model.features.name)));
  if (model.schema.format != "svmlight")
    refuse_export(fmt::format("it reads {} data, and LIBSVM reads only numbered features", model.schema.format));
  if (model.encoding.omits_features && expansion && !model.weights.has_linear_pairs())
    refuse_export("its kernel leaves out the features under data.min_count, and svm-predict would count them");
  const std::vector<std::uint64_t>& ids = model.encoding.feature_ids;
  if (!ids.empty() && ids.back() > INT_MAX)
    refuse_export(fmt::format("it has the feature {}, and the format's last is {}", ids.back(), INT_MAX));
}

}  // namespace

std::string to_libsvm(const StoredModel& model, const Registry& registry) {
  require_exportable(model, registry);
  const Weights& weights = model.weights;
  const Kernel::Kind kernel = weights.expansion ? weights.expansion->kernel.kind : Kernel::Kind::linear;
  ExportedMachines machines = machines_of(weights);
  if (!model.encoding.scaling.keeps_values()) {
    if (kernel != Kernel::Kind::linear)
      refuse_export(
          "it scales its features before a kernel; scale the files with svm-scale, and set data.scale = none");
    undo_scaling(model.encoding.scaling, machines);
  }
  std::ranges::stable_sort(machines.vectors, {}, &ExportedVector::own_class);

  const bool is_regression = model.features.name == registry.suited_to(SSVM_NUMBERS).name;
  std::vector<long> labels = is_regression ? std::vector<long>(2) : whole_labels(model.fitted.labels);
  // Our one machine for two classes is positive for the later label.
  if (!weights.pairs) std::ranges::reverse(labels);
  std::string text =
      fmt::format("svm_type {}\n{}nr_class {}\ntotal_sv {}\nrho", is_regression ? "epsilon_svr" : "c_svc",
                  kernel_lines(model), labels.size(), machines.vectors.size());
  for (const double intercept : machines.intercepts) text += fmt::format(" {}", -intercept);
  if (!is_regression) {
    text += fmt::format("\nlabel {}\nnr_sv", fmt::join(labels, " "));
    for (std::size_t c = 0; c < labels.size(); ++c)
      text += fmt::format(" {}", std::ranges::count(machines.vectors, c, &ExportedVector::own_class));
  }
  text += "\nSV\n";
  for (const ExportedVector& vector : machines.vectors)
    text += line_of(vector, model.encoding.feature_ids, kernel == Kernel::Kind::precomputed);
  return text;
}

// The format has no room for a comment. But LIBSVM ends each support vector's line with a space, and to_libsvm() never.
FileKind libsvm_export() {
  return {"export", [](const std::filesystem::path& file) {
            if (!starts_with(file, "svm_type ")) return false;
            const std::string text = read_bytes(file);
            return text.find("\nSV\n") != std::string::npos && text.find(" \n") == std::string::npos &&
                   text.find('\r') == std::string::npos;
          }};
}

}  // namespace ssvm
