#include "host/kernel_plugins.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

class OpenKernelTerm final : public KernelTerm {
 public:
  OpenKernelTerm(Plugin plugin, const PluginRecord& record)
      : plugin_(std::move(plugin)), instance_(plugin_, record, {}) {
    const ssvm_kernel& table = instance_.kernel();
    start = table.start;
    is_proven = table.is_proven != 0;
    needs_nonnegative = table.needs_nonnegative != 0;
    takes_text = table.takes_text != 0;
    is_costly = start == SSVM_FROM_ROWS && table.is_cheap == 0;
    title = plugin_.title();
    if (table.conditioning != nullptr) instance_.call(table.conditioning, &conditioning);
  }

  void fill(const ssvm_tile& tile) const override { instance_.call(instance_.kernel().fill, &tile); }

 private:
  Plugin plugin_;
  Instance instance_;
};

std::optional<double> first_negative_in(RowView row) {
  const double* const found = std::find_if(row.value, row.value + row.size, [](double value) { return value < 0; });
  return found != row.value + row.size ? std::optional(*found) : std::nullopt;
}

}  // namespace

std::vector<std::string> kernel_terms_in(const std::string& name) {
  const std::string plain = lower_case(name);
  if (plain == "linear" || plain == "precomputed") return {};
  return name.empty() ? std::vector{name} : split(name, '+');
}

std::string name_of_sum(const std::vector<PluginRecord>& terms) {
  std::vector<std::string> names(terms.size());
  std::ranges::transform(terms, names.begin(), &PluginRecord::name);
  return join(names, " + ");
}

Kernel open_kernel(const Registry& registry, const std::vector<PluginRecord>& terms) {
  Kernel kernel{Kernel::Kind::plugins};
  for (const PluginRecord& record : terms) {
    kernel.terms.push_back(std::make_shared<OpenKernelTerm>(registry.for_model("kernel", record), record));
    kernel.identity += record.identity() + '\n';
  }
  return kernel;
}

double mean_distance(const Instance& kernel, const Rows& rows) {
  constexpr std::size_t entries_to_read = 1 << 24;
  constexpr std::size_t fewest_pairs = 20'000;
  constexpr std::size_t most_pairs = 500'000;
  const std::size_t n = rows.count();
  if (n < 2) return 0;
  const std::size_t affordable = std::clamp(entries_to_read / (1 + rows.values().size() / n), fewest_pairs, most_pairs);
  const std::size_t pairs = std::min(n * (n - 1) / 2, affordable);
  double sum = 0;
  const auto add = [&](std::size_t i, std::size_t j) {
    double distance = 0;
    kernel.call(kernel.kernel().distance, rows[i], rows[j], &distance);
    sum += distance;
  };
  if (pairs < affordable) {
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < i; ++j) add(i, j);
    }
  } else {
    Random random(0);
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const std::size_t i = random.below(n);
      add(i, (i + 1 + random.below(n - 1)) % n);
    }
  }
  return sum / static_cast<double>(pairs);
}

void require_signs(const Kernel& kernel, const Examples& examples) {
  const auto term = std::ranges::find_if(kernel.terms, &KernelTerm::needs_nonnegative);
  if (term == kernel.terms.end()) return;
  const Inputs& inputs = examples.inputs();
  for (std::size_t e = 0; e < examples.size(); ++e) {
    for (std::size_t r = 0; r < inputs.input.count(e); ++r) {
      std::optional<double> value = first_negative_in(inputs.input.at(e, r));
      if (!value && inputs.unseen.width() > 0) value = first_negative_in(inputs.unseen[inputs.input.start[e] + r]);
      if (!value) continue;
      const std::size_t line = r < examples[e].example->lines ? r : 0;
      refuse("{}: a feature is {:.6g}, and {} takes no negative value; data.scale = minmax would shift them",
             examples.data().where(e, line), *value, (*term)->title);
    }
  }
}

}  // namespace ssvm
