export_cell: false
tests: {files: true}
seed: {variable: rng_seed, autograder_value: 11, student_value: 99}
