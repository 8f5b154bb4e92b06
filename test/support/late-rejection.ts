/**
 * A page that draws "Done" and rejects a promise at the end of a long task. A call that has waited behind that task is
 * answered first, and the browser reports the rejection only after some more of the page's work.
 */
export const LATE_REJECTION = `<body><script>
  const spin = (ms) => { for (const end = Date.now() + ms; Date.now() < end; ); };
  onload = () => setTimeout(() => {
    spin(400);
    for (let count = 0; count < 20; count++) scheduler.postTask(() => spin(10));
    document.body.append('Done');
    Promise.reject(new Error('Behind other work'));
  }, 100);
</script>`;
