#include <iostream>
#include <ssvm/ssvm.hpp>

int main() {
  // Two sequences of two lines. A line is a label and its (index, value) features.
  const ssvm::Data data{{{"noun", {{1, 1.0}}}, {"verb", {{2, 1.0}}}},
                        {{"verb", {{2, 0.8}}}, {"noun", {{1, 0.9}, {2, 0.1}}}}};
  const auto machine = ssvm::Machine::train(data, {{"objective.rescaling", "slack"}, {"objective.c", "10"}});
  std::cout << machine.status() << ", gap " << machine.gap() << '\n';
  machine.save("model.h5");
  for (const std::string& label : ssvm::Machine::load("model.h5").predict(data)) std::cout << label << '\n';
}
