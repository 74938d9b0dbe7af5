use super::world::WorldArgs;
#[derive(clap::Args)]
pub struct TermArgs {
    #[arg(long)]
    pub run: bool,
    #[command(flatten)]
    pub world: WorldArgs,
}
pub fn window(_: &WorldArgs, _: bool) -> crate::error::Result<()> {
    Ok(())
}
pub fn terminal(_: &WorldArgs, _: bool) -> crate::error::Result<()> {
    Ok(())
}
