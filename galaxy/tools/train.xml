<tool id="cavscan_train" name="cavscan train" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>learn motifs from examples or HMMs</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0238"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        #import re
        #from shlex import quote
        ## A motif that nothing else names is named after its file.
        #if $fasta
            #set $examples = 'examples/' + re.sub(r'[^\w.-]', '_', str($fasta.element_identifier))[:60]
            mkdir examples &&
            ln -s '$fasta' '$examples' &&
        #end if
        #if $annotations
            ln -s '$annotations' annotations &&
        #end if
        #if not $fasta
            cavscan train --out trained.cavs
        #elif $fasta.is_of_type('hmm3', 'hmm2')
            cavscan train --hmm '$examples' --out trained.cavs
        #else
            cavscan train --fasta '$examples' --out trained.cavs
        #end if
        #if $advanced.thresholds
            --thresholds '$advanced.thresholds'
        #end if
        #if $advanced.clans
            --clans '$advanced.clans'
        #end if
        #if $annotations
            --annotations annotations
        #end if
        #if $name
            --name=$quote(str($name))
        #end if
        #if $pattern
            --pattern=$quote(str($pattern))
        #end if
        #if $page
            --report report.html
        #end if
        #if $features.feature_type
            --feature-type=$quote(str($features.feature_type))
        #end if
        #if $features.note
            --note=$quote(str($features.note))
        #end if
        --method $advanced.method
        #if str($advanced.layer)
            --layer $advanced.layer
        #end if
        #if str($advanced.max_examples)
            --max-examples $advanced.max_examples
        #end if
        #if $advanced.negatives
            --negatives '$advanced.negatives'
        #end if
        @READING@
        @MODEL@
        > '$assessment'
        #if $meme
            && cavscan info trained.cavs --meme > '$letters'
        #end if
    ]]></command>
    <inputs>
        <param argument="--fasta" type="data" format="fasta,fasta.gz,stockholm,hmm3,txt" optional="true" label="Examples, HMMs or MEME's motifs" help="The motif's sequences in FASTA, an alignment, whole proteins, a UniProt flat file, MEME's text output, or HMMER3 profiles of type hmm3. A pattern needs none."/>
        <param argument="--annotations" type="data" format="bed,gff3,tabular,txt" optional="true" label="Where the motifs lie" help="Only for whole proteins in FASTA: BED, GFF3, or the table of HMMER, InterProScan, UniProt, eggNOG-mapper, dbCAN, PROSITE or FIMO."/>
        <expand macro="text" argument="--name" label="Name of the motif" help="If the examples are of several motifs, this picks one; leave it empty to learn them all."/>
        <expand macro="text" argument="--pattern" label="Pattern of a short motif" help="As in ELM, such as Q..[ILM]..[FY][FY], or as in PROSITE. Only its matches are candidates, and with examples the model ranks them."/>
        <param name="page" argument="--report" type="boolean" label="Also write a report with logos" help="Not for HMMs, or for a pattern alone."/>
        <param name="meme" type="boolean" label="Also write the motifs in MEME's format"/>
        <expand macro="model" optional="true" help="Leave it empty for the built-in encoder, which is the quickest. esm2_t12_35M finds more remote relatives, and a scan with its dictionary must choose it too."/>
        <section name="features" title="Choosing UniProt or GFF3 features">
            <expand macro="text" argument="--feature-type" label="Only features of this type" help="Such as DOMAIN or ZN_FING."/>
            <expand macro="text" argument="--note" label="Only features with this note" help="Such as SH3."/>
        </section>
        <section name="advanced" title="Method">
            <param argument="--method" type="select" label="Method">
                <option value="profile" selected="true">Profile: one vector for each position of the motif</option>
                <option value="window">Window: one vector for the whole motif, as in the cited paper</option>
            </param>
            <param argument="--layer" type="integer" optional="true" min="1" label="Layer of the model" help="Leave it empty for the last."/>
            <param argument="--max-examples" type="integer" optional="true" min="1" label="Most examples of one motif" help="Leave it empty for 100."/>
            <param argument="--negatives" type="data" format="fasta,fasta.gz" optional="true" label="Proteins without the motifs" help="None are needed."/>
            <param argument="--thresholds" type="data" format="tabular,txt" optional="true" label="Thresholds of the HMMs" help="KOfam's ko_list, for scans that call by gathering thresholds. Those of Pfam and NCBIfam are in the HMMs."/>
            <param argument="--clans" type="data" format="tabular,txt" optional="true" label="Clans of the HMMs" help="Pfam-A.clans.tsv. Without it, Pfam's families get the clans of Pfam 38."/>
        </section>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="dictionary" format="safetensors" from_work_dir="trained.cavs" label="${tool.name} on ${on_string}: dictionary"/>
        <data name="assessment" format="txt" label="${tool.name} on ${on_string}: assessment"/>
        <data name="report" format="html" from_work_dir="report.html" label="${tool.name} on ${on_string}: report">
            <filter>page</filter>
        </data>
        <data name="letters" format="txt" label="${tool.name} on ${on_string}: MEME motifs">
            <filter>meme</filter>
        </data>
    </outputs>
    <tests>
        <!-- A name that a shell would expand -->
        <test expect_num_outputs="2">
            <param name="fasta" value="sh3.sto" ftype="stockholm"/>
            <param name="name" value="-Ann's &quot;SH3&quot; $(echo x) `echo y` α"/>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <output name="dictionary" ftype="safetensors">
                <assert_contents>
                    <has_size min="10000"/>
                </assert_contents>
            </output>
            <output name="assessment" ftype="txt">
                <assert_contents>
                    <has_line_matching expression="-Ann's_SH3_\$\(echo_x\)_`echo_y`_α: a motif of 4\d residues"/>
                    <has_text text="8 given"/>
                </assert_contents>
            </output>
        </test>
        <!-- Whole proteins with annotations, by the window method -->
        <test expect_num_outputs="2">
            <param name="fasta" value="sh3-proteins.faa" ftype="fasta"/>
            <param name="annotations" value="sh3.bed" ftype="bed"/>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <section name="advanced">
                <param name="method" value="window"/>
                <param name="layer" value="6"/>
                <param name="max_examples" value="6"/>
            </section>
            <output name="assessment" ftype="txt">
                <assert_contents>
                    <has_line_matching expression="sh3: a motif of [45]\d residues"/>
                    <has_text text="8 given, 8 distinct, 6 trained on"/>
                </assert_contents>
            </output>
        </test>
        <!-- A short motif with a pattern that a shell would expand -->
        <test expect_num_outputs="4">
            <param name="fasta" value="pip-proteins.faa" ftype="fasta"/>
            <param name="annotations" value="pip.bed" ftype="bed"/>
            <param name="pattern" value="Q.{2}[ILM]..(F|Y)([FY]|$)"/>
            <param name="page" value="true"/>
            <param name="meme" value="true"/>
            <output name="assessment" ftype="txt">
                <assert_contents>
                    <has_line line="PIP: a linear motif of 8 residues"/>
                    <has_text text="Pattern: Q.{2}[ILM]..(F|Y)([FY]|$) matches"/>
                </assert_contents>
            </output>
            <output name="report" ftype="html">
                <assert_contents>
                    <has_text text="The logo of PIP"/>
                </assert_contents>
            </output>
            <output name="letters" ftype="txt">
                <assert_contents>
                    <has_line line="MOTIF PIP PIP"/>
                </assert_contents>
            </output>
        </test>
        <!-- HMMs -->
        <test expect_num_outputs="2">
            <param name="fasta" value="two.hmm" ftype="hmm3"/>
            <output name="assessment" ftype="txt">
                <assert_contents>
                    <has_line line="2 motifs from HMMs, 2 of them in a clan"/>
                </assert_contents>
            </output>
        </test>
        <!-- MEME's motifs -->
        <test expect_num_outputs="2">
            <param name="fasta" value="two.meme" ftype="txt"/>
            <output name="assessment" ftype="txt">
                <assert_contents>
                    <has_line line="PIP: a linear motif of 8 residues"/>
                </assert_contents>
            </output>
        </test>
        <!-- A pattern alone -->
        <test expect_num_outputs="2">
            <param name="pattern" value="Q..[ILM]..[FY][FY]"/>
            <param name="name" value="PIP"/>
            <output name="assessment" ftype="txt">
                <assert_contents>
                    <has_text text="PIP: every match of Q..[ILM]..[FY][FY]"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Learns a motif or domain from your examples and saves it as a *dictionary*. To look for it, run **cavscan scan** and choose
*From the history* as the dictionary. If you chose a model here, choose it there too.

**Examples**

Any one of these will do. A few examples are enough, and diverse ones teach more than near copies.

- A FASTA file in which each sequence is one instance of the motif, aligned or not.
- A Stockholm alignment, such as a Pfam seed, or an alignment in Clustal, MSF, PHYLIP, NEXUS or PIR format.
- Whole proteins in FASTA, with a second file that tells where the motifs lie. In BED, that is the protein's id, the start
  (the first residue is 0), the end and the motif's name.
- A UniProt flat file, with the type or the note of the features that you want.
- HMMER3 profiles, such as Pfam-A.hmm, as a dataset of type hmm3. Each becomes a motif, and the assessment only counts them.
- The motifs of MEME or STREME, as text.
- Nothing but a pattern. Every match of it is then a candidate.

**Short motifs**

A motif of under 15 residues, or one with a pattern, is a *linear motif*. A scan gives its ranked candidates, whose score is
-10 log10 of their P-value. Many are chance, and the assessment tells how many to expect in a proteome. Give whole proteins
with annotations if you can, since bare segments teach the letters alone.

**Outputs**

The dictionary is a binary file of type safetensors. Read the *assessment* before you trust it: it tells how many examples
were found when they were left out of the training, which ones look unlike the rest, and which built-in families are
nearest to your motif. Those three are given for the profile method only, and for up to 100 motifs.
    ]]></help>
    <expand macro="citations"/>
</tool>
