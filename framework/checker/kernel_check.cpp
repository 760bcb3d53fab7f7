#include "checker/checker.hpp"
#include "scoring/kernels/definiteness.hpp"
#include "support/text.hpp"

namespace ssvm {

void check_kernel(const Kernel& kernel, const Rows& rows, std::uint64_t seed, const CheckListener& listener) {
  constexpr std::size_t most_rows = 1500;
  for (const auto& term : kernel.terms) {
    const std::string is_symmetric = term->title + " is symmetric";
    const std::string is_definite = term->title + " is positive semi-definite";
    listener.on_start(is_symmetric);
    Random random(seed);
    try {
      const SampledKernel sample({Kernel::Kind::plugins, {term}}, rows, most_rows, random);
      const auto report = [&](Check check, const std::string& claim, const std::optional<std::string>& fault) {
        const CheckResult::Verdict verdict =
            fault ? CheckResult::Verdict::failed : verdict_if_held(sample.size() > 1, true);
        listener.on_result({check, claim, verdict, fault.value_or("on " + count_of(sample.size(), "training row"))});
      };
      report(Check::kernel_symmetry, is_symmetric, sample.asymmetry());
      report(Check::kernel_definiteness, is_definite, sample.indefiniteness());
    } catch (const std::runtime_error& error) {
      listener.on_result({Check::kernel_symmetry, is_symmetric, CheckResult::Verdict::failed, error.what()});
    }
  }
}

}  // namespace ssvm
