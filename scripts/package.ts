import { packageExtension } from './vsix';

await packageExtension();
