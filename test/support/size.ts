/** For a test of sheer size: CI takes the first value, and `scripts/soak sizes` the second. */
export const sized = (quick, full) => (process.env.CONIFER_TEST_FULL_SIZE ? full : quick);
