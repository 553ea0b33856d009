package sched

import (
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

type vars = map[string]string

func fakeHost(cores int, env, files vars, command string) host {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return host{"n2.example.org", cores, root, func(k string) string { return env[k] }, func(c string) bool { return c == command }}
}

func TestCPUs(t *testing.T) {
	for _, c := range []struct {
		name       string
		cores      int
		env, files vars
		command    string
		want       int
		why        string
	}{
		{name: "workstation", cores: 64, want: 64, why: "may run on"},
		{name: "variables outside a job", cores: 64, env: vars{"NCPUS": "2"}, want: 64},
		{name: "login node", cores: 64, command: "bsub", want: 6, why: "login node: bsub"},
		{name: "small login node", cores: 4, command: "sbatch", want: 1, why: "login node"},
		{name: "slurm -c", cores: 64, command: "sbatch", want: 8, why: "SLURM_CPUS_PER_TASK=8",
			env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_PER_TASK": "8", "SLURM_CPUS_ON_NODE": "16"}},
		{name: "slurm -n", cores: 64, env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_ON_NODE": "16"}, want: 16},
		{name: "affinity is tighter", cores: 2, env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_ON_NODE": "16"}, want: 2},
		{name: "nonsense", cores: 64, want: 64,
			env: vars{"SLURM_JOB_ID": "1", "SLURM_CPUS_PER_TASK": "0", "SLURM_CPUS_ON_NODE": "many"}},
		{name: "pbs", cores: 64, env: vars{"PBS_JOBID": "1.s", "NCPUS": "3"}, want: 3, why: "NCPUS=3"},
		{name: "torque", cores: 64, env: vars{"PBS_JOBID": "1.s", "PBS_NUM_PPN": "5"}, want: 5},
		{name: "lsf on two hosts", cores: 64, want: 4,
			env: vars{"LSB_JOBID": "1", "LSB_MCPU_HOSTS": "n1 8 n2 4", "LSB_DJOB_NUMPROC": "12"}},
		{name: "lsf under another name", cores: 64, want: 12,
			env: vars{"LSB_JOBID": "1", "LSB_MCPU_HOSTS": "a 8 b", "LSB_DJOB_NUMPROC": "12"}},
		{name: "cgroup 2, quota on a parent", cores: 64, want: 3, why: "cgroup", files: vars{
			"proc/self/cgroup":                     "0::/user.slice/job",
			"sys/fs/cgroup/user.slice/cpu.max":     "250000 100000",
			"sys/fs/cgroup/user.slice/job/cpu.max": "max 100000"}},
		{name: "cgroup 1 in a container", cores: 64, want: 1, files: vars{
			"proc/self/cgroup":                            "3:cpuset:/x\n2:cpu,cpuacct:/docker/1f",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "50000",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000"}},
		{name: "cgroup 1, no quota", cores: 64, want: 64, files: vars{
			"proc/self/cgroup":                    "1:cpu:/",
			"sys/fs/cgroup/cpu/cpu.cfs_quota_us":  "-1",
			"sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000"}},
	} {
		n, why := fakeHost(c.cores, c.env, c.files, c.command).cpus()
		if n != c.want || !strings.Contains(why, c.why) {
			t.Errorf("%s: %d (%s), want %d (…%s…)", c.name, n, why, c.want, c.why)
		}
	}
}

func TestJobID(t *testing.T) {
	for want, env := range map[string]vars{
		"":               {},
		"slurm 7":        {"SLURM_JOB_ID": "7", "PBS_JOBID": "7"},
		"slurm 123_0":    {"SLURM_JOB_ID": "127", "SLURM_ARRAY_JOB_ID": "123", "SLURM_ARRAY_TASK_ID": "0"},
		"pbs 9[2].admin": {"PBS_JOBID": "9[2].admin"},
		"lsf 5":          {"LSB_JOBID": "5", "LSB_JOBINDEX": "0"},
		"lsf 5[3]":       {"LSB_JOBID": "5", "LSB_JOBINDEX": "3"},
	} {
		if got := fakeHost(1, env, nil, "").jobID(); got != want {
			t.Errorf("%v: got %q, want %q", env, got, want)
		}
	}
}

func TestThisHost(t *testing.T) {
	t.Setenv("SLURM_JOB_ID", "42")
	t.Setenv("SLURM_ARRAY_JOB_ID", "")
	t.Setenv("SLURM_CPUS_PER_TASK", "1")
	if n, why := CPUs(); n != 1 {
		t.Errorf("%d of %d CPUs (%s), want 1", n, runtime.NumCPU(), why)
	}
	if id := JobID(); id != "slurm 42" {
		t.Errorf("job id %q", id)
	}
}
