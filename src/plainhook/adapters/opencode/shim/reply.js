export async function attach(ctx, worker) {}
