#include <fmt/core.h>

#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

struct Ranks : Workspace {
  /// Shared memory only. Open MPI's own leaks are not ours to find.
  static std::string mpirun(int ranks) {
    return fmt::format(
        "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl "
        "self,vader "
        "--mca oob_tcp_if_include lo -n {} ",
        ranks);
  }
};

TEST_F(Ranks, ASweepGivesTheSameBitsAndOneTable) {
  ok("ssvm run e.ini --out alone");
  for (const int ranks : {1, 2, 3}) {
    const std::string folder = fmt::format("on{}", ranks);
    EXPECT_THAT(lines_of(ok(mpirun(ranks) + "ssvm run e.ini --out " + folder)),
                testing::Contains(HasSubstr("status")).Times(1));
    EXPECT_EQ(results_in(folder), results_in("alone"));
    EXPECT_THAT(read(folder + "/report.html"), HasSubstr("6 trials: 6 converged"));
  }
}

TEST_F(Ranks, OneTrialReachesTheSameCertifiedOptimum) {
  for (const std::string kernel : {"linear", "rbf"}) {
    const std::string sets =
        " --set solver.name=one-slack --set solver.tolerance=1e-6 --set objective.rescaling=slack --set "
        "objective.risk=mean --set objective.c=5 "
        "--set evaluation.folds=2 --set kernel.name=" +
        kernel;
    ok("ssvm train sequences.txt -o alone.h5" + sets);
    const nlohmann::json alone = shown("alone.h5")[0];
    ok(mpirun(2) + "ssvm train sequences.txt -o two.h5" + sets + "\n" + mpirun(3) +
       "ssvm run e.ini --out three --set data.train=sequences.txt" + sets);
    for (const nlohmann::json& shared : {shown("two.h5")[0], shown("three")[0]}) {
      EXPECT_EQ(shared["status"], "converged");
      EXPECT_NEAR(shared["primal"], alone["primal"], 1e-6 * alone["primal"].get<double>());
      EXPECT_LE(shared["dual"], alone["primal"]);
      EXPECT_EQ(shared["oracle_calls"].get<int>() / shared["passes"].get<int>(),
                alone["oracle_calls"].get<int>() / alone["passes"].get<int>());
    }
  }
}

TEST_F(Ranks, AfterARankDiesTheSameCommandFinishes) {
  const std::string sweep =
      "ssvm run e.ini --threads 1 --set oracle.name=slow --plugin-dir $BUILD/fixtures/working --out ";
  const Outcome died =
      run("WAIT_MICROSECONDS=20000 " + mpirun(2) + sweep +
          "o &\nuntil [ \"$(find o/trials -name '*.running' -size +0 | wc -l)\" = 2 ]; do sleep 0.01; done\n"
          "kill -KILL $(cat /proc/$!/task/*/children | cut -d' ' -f2)\nwait $!");
  EXPECT_NE(died.status, 0);
  ok(mpirun(2) + sweep + "o; " + sweep + "clean");
  EXPECT_EQ(results_in("o"), results_in("clean"));
}

TEST_F(Ranks, ShardsAddUpToTheSweep) {
  ok("ssvm run e.ini --out alone; ssvm run e.ini --out o --shard 1/3");
  EXPECT_EQ(shown("o").size(), 2);
  ok("ssvm run e.ini --out o --shard 2/3 &\nssvm run e.ini --out o --shard 3/3\nwait $!");
  EXPECT_EQ(results_in("o"), results_in("alone"));
  EXPECT_THAT(read("o/report.html"), HasSubstr("6 trials: 6 converged"));
}

TEST_F(Ranks, TheSlurmScriptsRunTheirShare) {
  ok("SLURM_ARRAY_TASK_ID=1 SLURM_CPUS_PER_TASK=1 bash $SOURCE/examples/slurm/array.sbatch e.ini --out o; bash -n "
     "$SOURCE/examples/slurm/mpi.sbatch");
  EXPECT_EQ(shown("o").size(), 1);
}

TEST_F(Ranks, APlainRunLoadsNoMpi) {
  EXPECT_THAT(run("LD_DEBUG=files ssvm train classes.txt -o m.h5").err,
              AllOf(HasSubstr("libhdf5"), Not(HasSubstr("mpi.so"))));
}

}  // namespace
}  // namespace ssvm::test
